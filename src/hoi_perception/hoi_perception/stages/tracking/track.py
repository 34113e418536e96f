"""One person's track. Between keyframes, the box moves with the pose."""

from collections import deque

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.networks.interfaces import Pose, PoseTracker
from hoi_perception.records import Body, Frame
from hoi_perception.util.arrays import Floats

HISTORY_S = 3.0
"""A live detection that comes later than this is matched with the oldest frame there is."""
COAST_S = 1.0
"""How long a hidden person is expected to keep their speed."""
DRIFTED_FIT = 0.6

_NO_POSE = Pose(*(np.zeros(shape, dtype=np.float32) for shape in ((33, 2), 33, (33, 3))))


class Track:
    def __init__(
        self, identity: int, pose_tracker: PoseTracker, xyxy: Floats, time_s: float
    ) -> None:
        self.id = identity
        self.pose: Pose | None = None
        self.appearance: Floats = np.empty(0, dtype=np.float32)
        self.detected_s = time_s
        self.missed_keyframes = 0
        self.is_visible = True
        self._pose_tracker = pose_tracker
        self._xyxy = xyxy
        self._detected_xyxy = xyxy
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
        coasted_s = min(max(time_s - self.detected_s, 0), COAST_S)
        return self._detected_xyxy + np.tile(self._velocity * coasted_s, 2)

    def follow(self, frame: Frame) -> None:
        if self.pose is not None:
            # At a low frame rate a quick move outruns the region, but seldom the box.
            pose = self._pose_tracker.follow(frame.image, frame.time_s) or self._pose_tracker.find(
                frame.image, frame.time_s, self._xyxy
            )
            if pose is not None:
                self._xyxy = self._moved(self._xyxy, self.pose, pose, frame)
            self.pose = pose
        self._remember(frame)

    def confirm(self, frame: Frame, time_s: float, xyxy: Floats, appearance: Floats) -> None:
        """Takes the box that the detector saw at `time_s`, in this frame or an earlier one."""
        if time_s > self.detected_s:
            shift = boxes.centres(xyxy) - boxes.centres(self._detected_xyxy)
            self._velocity = shift / max(time_s - self.detected_s, 0.3)
        self.detected_s, self._detected_xyxy, self._xyxy = time_s, xyxy, xyxy
        self.appearance, self.missed_keyframes, self.is_visible = appearance, 0, True
        fit = 0.0
        if self.pose is not None:
            past = self.body_at(time_s)
            then = Pose(past.landmarks_px, past.visibility, past.landmarks_hips_m)
            if (fit := then.fit(xyxy)) >= DRIFTED_FIT:
                self._xyxy = self._moved(xyxy, then, self.pose, frame)
        if fit < DRIFTED_FIT:
            self.pose = self._pose_tracker.find(frame.image, frame.time_s, xyxy)
        self._remember(frame)

    def hide(self) -> None:
        self.pose, self.is_visible = None, False

    def _moved(self, xyxy: Floats, before: Pose, after: Pose, frame: Frame) -> Floats:
        """Each edge of the box follows the same edge of the landmarks."""
        moved = boxes.clipped(
            xyxy + after.extent(frame.size) - before.extent(frame.size), frame.size
        )
        return moved if boxes.sizes(moved).min() >= 2 else xyxy

    def _remember(self, frame: Frame) -> None:
        history = self._history
        if history and history[-1][0] == frame.time_s:
            history.pop()
        pose = self.pose or _NO_POSE
        body = Body(self.id, self._xyxy, pose.landmarks_px, pose.visibility, pose.landmarks_hips_m)
        history.append((frame.time_s, body))
        while history[0][0] < frame.time_s - HISTORY_S:
            history.popleft()
