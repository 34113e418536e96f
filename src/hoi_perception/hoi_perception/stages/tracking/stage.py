"""The tracking stage, which the `pose` node runs: each person's landmarks and id, every frame."""

from collections import deque
from pkgutil import resolve_name

import numpy as np

from hoi_perception.records import Bodies, Detections, Frame
from hoi_perception.settings import POSE_ESTIMATORS, PoseSettings
from hoi_perception.stages.tracking.depth import add_depth
from hoi_perception.stages.tracking.objects import ObjectTracker
from hoi_perception.stages.tracking.people import PeopleTracker
from hoi_perception.stages.tracking.track import HISTORY_S

MAX_GAP_S = 10.0
"""After a longer gap between frames, tracking restarts."""


class TrackingStage:
    def __init__(self, settings: PoseSettings) -> None:
        self._people = PeopleTracker(resolve_name(POSE_ESTIMATORS[settings.pose])(settings))
        self._objects = ObjectTracker()
        self._waiting: deque[Detections] = deque(maxlen=1)
        self._extractor = ""
        self._unbroken_since_s = 0.0
        self._last: tuple[float, tuple[int, int], bool] | None = None

    def observe(self, detections: Detections) -> None:
        """Takes a keyframe's result: of the next frame or, live, of a recent one. Any thread."""
        self._waiting.append(detections)

    def process(self, frame: Frame) -> Bodies:
        if self._breaks_continuity(frame):
            self._unbroken_since_s = frame.time_s
            self._people.clear()
            self._objects = ObjectTracker()
        self._last = frame.time_s, frame.size, frame.is_photo
        self._people.follow(frame)
        if self._waiting:
            self._correct(frame, self._waiting.popleft())
        tracks = self._people.visible
        people = {track.id: track.body for track in tracks}
        appearances = [track.appearance for track in tracks]
        bodies = Bodies(
            frame.time_s,
            frame.size,
            tuple(people.values()),
            np.array(appearances) if appearances else np.empty((0, 0), dtype=np.float32),
            self._extractor,
            self._objects.objects(people, frame.size),
        )
        if frame.depth_m is None or frame.intrinsics is None:
            return bodies
        return add_depth(bodies, frame.depth_m, frame.intrinsics)

    def _breaks_continuity(self, frame: Frame) -> bool:
        if self._last is None:
            return True
        time_s, size, was_photo = self._last
        is_jump = not 0 <= frame.time_s - time_s <= MAX_GAP_S
        return frame.is_photo or was_photo or is_jump or size != frame.size

    def _correct(self, frame: Frame, detections: Detections) -> None:
        if not self._unbroken_since_s - HISTORY_S <= detections.time_s <= frame.time_s + HISTORY_S:
            return  # From before a jump in time.
        self._extractor = detections.extractor
        self._people.correct(frame, detections)
        people_then = [track.body_at(detections.time_s) for track in self._people.visible]
        self._objects.correct(detections.time_s, detections.objects, people_then)
