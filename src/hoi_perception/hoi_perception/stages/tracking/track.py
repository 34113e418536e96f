"""One person's track. Between keyframes, the box moves with the pose."""

from collections import deque
from dataclasses import replace

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.networks.interfaces import Pose, PoseTracker
from hoi_perception.records import Body, Frame
from hoi_perception.util.arrays import Floats, Image

HISTORY_S = 3.0
"""A live detection that comes later than this is matched with the oldest frame there is."""
COAST_S = 1.0
"""How long a hidden person is expected to keep their speed."""
SPEED_LAG_S = 0.5
DRIFTED_FIT = 0.6
JUMP_S, JUMP_IOU = 0.09, 0.4
COLOUR_RENEWAL = 0.3

_NO_POSE = Pose(*(np.zeros(shape, dtype=np.float32) for shape in ((33, 2), 33, (33, 3))))


class Track:
    def __init__(
        self, identity: int, pose_tracker: PoseTracker, xyxy: Floats, time_s: float, origin_s: float
    ) -> None:
        """`origin_s` is the time of the stream's first frame."""
        self.id = identity
        self.pose: Pose | None = None
        self.limb_speed = np.inf
        """Of the fastest visible landmark, in shoulder widths a second."""
        self.colours: Floats | None = None
        self.first_seen_s = self.detected_s = self.posed_s = time_s
        self.posed_thumbnail: Image | None = None
        self.first_xyxy = xyxy
        self.missed_s: float | None = None
        """Since when the detector has not found them where it looked."""
        self.is_visible = True
        self.is_small = False
        """Too small for a search of the whole image."""
        self.is_certain = False
        """The detector has been sure of them."""
        self.has_shown_life = False
        self._pose_tracker, self._origin_s = pose_tracker, origin_s
        self._xyxy = xyxy
        self._velocity = np.zeros(2)
        self._history: deque[tuple[float, Body]] = deque()

    def body_at(self, time_s: float) -> Body:
        """The body in the frame nearest to that time."""
        return min(self._history, key=lambda entry: abs(entry[0] - time_s))[1]

    @property
    def body(self) -> Body:
        return self._history[-1][1]

    def expected_xyxy(self, time_s: float) -> Floats:
        body = self.body_at(time_s)
        if self.is_visible:
            return body.xyxy
        coasted_s = min(max(time_s - self.posed_s, 0), COAST_S)
        return self._xyxy + np.tile(self._velocity * coasted_s, 2)

    def follow(self, frame: Frame) -> None:
        if self.pose is not None:
            # At a low frame rate a quick move outruns the region, but seldom the box.
            pose = self._pose_tracker.follow(frame.image, self._stream_time_s(frame))
            pose = pose or self._find_pose(frame, self._xyxy)
            xyxy = self._moved(self._xyxy, self.pose, pose, frame) if pose else self._xyxy
            elapsed_s = frame.time_s - self.posed_s
            if elapsed_s < JUMP_S and boxes.iou(xyxy[None], self._xyxy[None]) < JUMP_IOU:
                pose = None  # It has leapt to somebody else, and the detector must sort that out.
            if pose is not None:
                shift, self._xyxy = boxes.centres(xyxy) - boxes.centres(self._xyxy), xyxy
                self._velocity += (shift - self._velocity * elapsed_s) / max(elapsed_s, SPEED_LAG_S)
                self.posed_s = frame.time_s
                moved_px = np.abs(pose.landmarks_px - self.pose.landmarks_px)[pose.visibility > 0.5]
                self.limb_speed = (
                    moved_px.max(initial=0) / self.body.shoulder_width_px / max(elapsed_s, 1e-3)
                )
            self.pose = pose
        self._remember(frame)

    def confirm(self, frame: Frame, time_s: float, xyxy: Floats, colours: Floats) -> None:
        """Takes the box that the detector saw at `time_s`, in this frame or an earlier one."""
        self.detected_s, self._xyxy = time_s, xyxy
        self.missed_s, self.is_visible = None, True
        if self.colours is not None:
            colours = self.colours + COLOUR_RENEWAL * (colours - self.colours)
        self.colours = colours / max(float(np.linalg.norm(colours)), 1e-6)
        fit = 0.0
        if self.pose is not None:
            past = self.body_at(time_s)
            then = Pose(past.landmarks_px, past.visibility, past.landmarks_hips_m)
            if (fit := then.fit(xyxy)) >= DRIFTED_FIT:
                self._xyxy = self._moved(xyxy, then, self.pose, frame)
        if fit < DRIFTED_FIT:
            self.pose = self._find_pose(frame, xyxy)
            self.posed_s = frame.time_s
        self._remember(frame)

    def rescale(self, frame: Frame, scale: Floats) -> None:
        """After a change of resolution."""
        self._xyxy, self.first_xyxy = np.array([self._xyxy, self.first_xyxy]) * np.tile(scale, 2)
        self._velocity, self.posed_thumbnail = self._velocity * scale, None
        if self.pose is not None:
            self.pose = self._find_pose(frame, self._xyxy)
        self._history.clear()
        self._remember(frame)

    def show_life(self) -> None:
        self.has_shown_life = True
        time_s, body = self._history.pop()
        self._history.append((time_s, replace(body, awaits_life=False)))

    def hide(self) -> None:
        self.pose, self.is_visible = None, False

    def _moved(self, xyxy: Floats, before: Pose, after: Pose, frame: Frame) -> Floats:
        """Each edge of the box follows the same edge of the landmarks."""
        moved = boxes.clipped(
            xyxy + after.extent(frame.size) - before.extent(frame.size), frame.size
        )
        return moved if boxes.sizes(moved).min() >= 2 else xyxy

    def _find_pose(self, frame: Frame, xyxy: Floats) -> Pose | None:
        return self._pose_tracker.find(frame.image, self._stream_time_s(frame), xyxy)

    def _stream_time_s(self, frame: Frame) -> float:
        """As a `Timeline` gives it. The pose network would amplify a Unix time's rounding."""
        return round(frame.time_s - self._origin_s, 6)

    def _remember(self, frame: Frame) -> None:
        history = self._history
        if history and history[-1][0] == frame.time_s:
            history.pop()
        pose = self.pose or _NO_POSE
        body = Body(
            self.id,
            self._xyxy,
            pose.landmarks_px,
            pose.visibility,
            pose.landmarks_hips_m,
            first_seen_s=self.first_seen_s,
            awaits_life=not self.has_shown_life,
        )
        history.append((frame.time_s, body))
        while history[0][0] < frame.time_s - HISTORY_S:
            history.popleft()
