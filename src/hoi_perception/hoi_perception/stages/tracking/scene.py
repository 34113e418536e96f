"""What changes in the image, on a thumbnail: the camera's own motion, and motion in the room."""

from collections import deque

import cv2
import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.records import Frame
from hoi_perception.util.arrays import Bools, Floats, Image

THUMBNAIL_SIDE = 160
CHANGED_LEVELS = 12
"""A thumbnail pixel averages 16 samples, which puts sensor noise well under this."""
PERSON_MARGIN = 0.12
"""Of a box's size: loose clothes and held things move with their person."""
CAMERA_MOTION_SHARE = 0.004
"""With more of the background changed than this, the camera may have moved."""
CUT_SHARE = 0.4
"""With more of it changed at once, the light was switched or the footage was cut."""
MIN_SCENE_S = 1.0
MIN_CORNERS, MIN_SHIFT_PX = 8, 0.12
MOBILE_STEPS, MOBILE_S = 4, 2.0
"""A camera that moves that often in this time is mobile. A fixed one may be bumped."""
MEMORY_S, MEMORY_STEP_S = 4.0, 0.5
_NEIGHBOURS = np.ones((3, 3), np.uint8)

Window = tuple[slice, slice]


class Scene:
    def __init__(self, frame: Frame) -> None:
        self._scale = THUMBNAIL_SIDE / max(frame.size)
        self.thumbnail = thumbnail_of(frame.image)
        self.time_s = self.started_s = frame.time_s
        self.shift_px = np.zeros(2)
        """How far the camera's motion has shifted the image so far."""
        self._camera_moves_s = deque([-np.inf] * MOBILE_STEPS, maxlen=MOBILE_STEPS)
        self.is_photo_on_repeat: bool | None = None
        """Whether all frames since the start or a cut are exact copies. None until the second."""
        self.unexplained: Bools = np.zeros(self.thumbnail.shape, dtype=bool)
        """What has just changed, apart from the known people and the camera's motion."""
        self.memory = deque([(frame.time_s, self.thumbnail)])
        """Earlier thumbnails, oldest first."""
        self._image = frame.image

    @property
    def camera_moved_s(self) -> float:
        return self._camera_moves_s[-1]

    @property
    def is_camera_mobile(self) -> bool:
        return self.time_s - self._camera_moves_s[0] <= MOBILE_S

    def update(self, frame: Frame, people_xyxy: Floats) -> None:
        """`people_xyxy` is where people were before this frame."""
        before, self.thumbnail = self.thumbnail, thumbnail_of(frame.image)
        self.time_s = frame.time_s
        self.unexplained = np.asarray(cv2.absdiff(self.thumbnail, before) > CHANGED_LEVELS)
        is_cut = np.count_nonzero(self.unexplained) > CUT_SHARE * before.size
        if is_cut and frame.time_s - self.started_s > MIN_SCENE_S:
            self.started_s, self.is_photo_on_repeat, self._image = frame.time_s, None, frame.image
        elif self.is_photo_on_repeat is not False:
            self.is_photo_on_repeat = np.array_equal(frame.image, self._image)
            self._image = frame.image if self.is_photo_on_repeat else self.thumbnail
        self.explain(people_xyxy)
        if np.count_nonzero(self.unexplained) > CAMERA_MOTION_SHARE * before.size:
            self._take_out_camera_motion(before, people_xyxy)
        if is_cut or self.camera_moved_s == frame.time_s:
            self.memory.clear()
        if not self.memory or frame.time_s - self.memory[-1][0] >= MEMORY_STEP_S:
            self.memory.append((frame.time_s, self.thumbnail))
        while len(self.memory) > 2 and self.memory[0][0] < frame.time_s - MEMORY_S:
            self.memory.popleft()

    def explain(self, people_xyxy: Floats) -> None:
        for xyxy in people_xyxy:
            self.unexplained[self.window(xyxy, PERSON_MARGIN)] = False

    def has_changed(self, xyxy: Floats, since: Image) -> bool:
        """Whether the box differs from how an earlier thumbnail shows it."""
        window = self.window(xyxy)
        return cv2.norm(self.thumbnail[window], since[window], cv2.NORM_INF) > CHANGED_LEVELS

    def window(self, xyxy: Floats, margin: float = 0) -> Window:
        """The part of the thumbnail that shows the box. It is never empty."""
        x0, y0, x1, y1 = (xyxy * self._scale).tolist()
        margin *= ((x1 - x0) * (y1 - y0)) ** 0.5
        height, width = self.thumbnail.shape
        return _span(y0 - margin, y1 + margin, height), _span(x0 - margin, x1 + margin, width)

    def box_of(self, cells: Bools) -> Floats:
        x, y, width, height = cv2.boundingRect(cells.view(np.uint8))
        return np.array([x, y, x + width, y + height], dtype=np.float32) / self._scale

    def _take_out_camera_motion(self, before: Image, people_xyxy: Floats) -> None:
        background = np.ones(before.shape, np.uint8)
        for xyxy in people_xyxy:
            background[self.window(xyxy, PERSON_MARGIN / 2)] = 0
        gain = float(self.thumbnail.mean()) / max(float(before.mean()), 1)
        before = np.asarray(cv2.convertScaleAbs(before, alpha=gain))
        motion = _camera_motion(before, self.thumbnail, background)
        if motion is None:
            return
        size = before.shape[::-1]
        anchor = boxes.centres(people_xyxy).mean(axis=0) * self._scale if len(people_xyxy) else size
        shift = motion @ (*anchor, 1) - anchor
        if np.abs(shift).max() < MIN_SHIFT_PX:
            return
        self.shift_px = self.shift_px + shift / self._scale
        self._camera_moves_s.append(self.time_s)
        expected = cv2.warpAffine(
            before, motion, size, self.thumbnail.copy(), borderMode=cv2.BORDER_TRANSPARENT
        )
        # Parallax and blur leave edges a pixel out.
        brighter = cv2.subtract(self.thumbnail, cv2.dilate(expected, _NEIGHBOURS))
        darker = cv2.subtract(cv2.erode(expected, _NEIGHBOURS), self.thumbnail)
        self.unexplained &= np.maximum(brighter, darker) > CHANGED_LEVELS


def thumbnail_of(image: Image) -> Image:
    scale = THUMBNAIL_SIDE / max(image.shape[:2])
    width, height = (max(round(side * scale), 1) for side in image.shape[1::-1])
    samples = cv2.cvtColor(cv2.resize(image, (2 * width, 2 * height)), cv2.COLOR_BGR2GRAY)
    return np.asarray(cv2.resize(samples, (width, height)))


def _camera_motion(before: Image, after: Image, background: Image) -> Floats | None:
    """The (2, 3) similarity that most of the background follows, if there is one."""
    corners = cv2.goodFeaturesToTrack(before, 50, 0.01, 8, mask=background)
    if corners is None or len(corners) < MIN_CORNERS:
        return None
    moved, is_found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, corners, corners.copy(), winSize=(13, 13), maxLevel=3
    )
    found = is_found.ravel() == 1
    if found.sum() < MIN_CORNERS:
        return None
    motion, inliers = cv2.estimateAffinePartial2D(
        corners[found], moved[found], ransacReprojThreshold=0.6
    )
    return None if motion is None or inliers.sum() < len(corners) / 3 else np.asarray(motion)


def _span(start: float, end: float, length: int) -> slice:
    first = min(max(int(start), 0), length - 1)
    return slice(first, max(int(end) + 1, first + 1))
