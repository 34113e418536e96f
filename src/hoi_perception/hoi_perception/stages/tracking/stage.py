"""The tracking stage, which the `pose` node runs: each person's box, landmarks and id."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np

from hoi_perception.geometry.turns import Turn
from hoi_perception.records import Bodies, DetectionRequest, Detections, Frame
from hoi_perception.settings import POSE_ESTIMATORS, PoseSettings
from hoi_perception.stages.tracking.depth import add_depth
from hoi_perception.stages.tracking.liveness import LivenessCheck
from hoi_perception.stages.tracking.objects import ObjectTracker
from hoi_perception.stages.tracking.people import PeopleTracker
from hoi_perception.stages.tracking.requests import DetectionRequests
from hoi_perception.stages.tracking.scene import Scene
from hoi_perception.stages.tracking.track import HISTORY_S, Track
from hoi_perception.stages.upright import turned_bodies, turned_detections
from hoi_perception.util.arrays import Floats

MAX_GAP_S = 10.0
"""After a longer gap between frames, tracking restarts."""
STEP_S = 0.055
"""A frame that comes sooner repeats the last result: 30 Hz is measured at 15 Hz."""
SLOW_SPEED, SLOW_INTERVAL_S = 1.5, 0.115
"""Someone whose limbs move fewer shoulder widths a second is measured at half that rate."""
STILL_INTERVAL_S = 0.5
"""How often the pose of someone whose pixels do not change is measured."""
MAX_POSES_HZ = 120
"""For all people together. In a crowd, those who have waited longest go first."""
_NO_APPEARANCE = np.empty((0, 0), dtype=np.float32)


class TrackingStage:
    def __init__(
        self, settings: PoseSettings, ask: Callable[[DetectionRequest], None] = lambda _: None
    ) -> None:
        self.needs_objects = True
        self._settings, self._ask = settings, ask
        self._people = PeopleTracker(resolve_name(POSE_ESTIMATORS[settings.pose])(settings))
        self._waiting: deque[Detections] = deque(maxlen=4)
        self._turn = Turn(0, (0, 0))
        self._frame_s, self._was_photo = -math.inf, False
        self._bodies = Bodies(-math.inf, (0, 0), (), _NO_APPEARANCE, "", ())

    def observe(self, detections: Detections) -> None:
        """Takes a keyframe's result: of the next frame or, live, of a recent one. Any thread."""
        self._waiting.append(detections)

    def process(self, frame: Frame) -> Bodies:
        """The result has no appearance yet."""
        results = [self._waiting.popleft() for _ in range(len(self._waiting))]
        before = self._turn
        turn = self._turn = Turn(
            results[-1].quarter_turns if results else before.quarters, frame.size
        )
        is_jump = not 0 <= frame.time_s - self._frame_s <= MAX_GAP_S
        restarts = is_jump or frame.is_photo or self._was_photo or turn.quarters != before.quarters
        self._frame_s, self._was_photo = frame.time_s, frame.is_photo
        elapsed_s = frame.time_s - self._bodies.time_s
        is_new = restarts or turn != before or results
        if elapsed_s < STEP_S and not (is_new or self._settings.every_frame):
            return replace(self._bodies, time_s=frame.time_s)

        upright = replace(frame, image=turn.image(frame.image))
        if restarts:
            self._people.clear()
            self._start_scene(upright, frame.time_s - HISTORY_S)
        elif turn != before:
            self._people.rescale(upright, np.divide(turn.size, before.size))
            self._start_scene(upright, frame.time_s)
        else:
            self._follow(upright, elapsed_s)
        for detections in results:
            if self._results_since_s <= detections.time_s <= frame.time_s + HISTORY_S:
                self._correct(upright, turned_detections(detections, turn))
        bodies = turned_bodies(self._described(upright), turn.inverse)
        if frame.depth_m is not None and frame.intrinsics is not None:
            bodies = add_depth(bodies, frame.depth_m, frame.intrinsics)
        self._bodies = bodies
        if not frame.is_photo:
            self._request_detection()
        return bodies

    def _start_scene(self, frame: Frame, results_since_s: float) -> None:
        self._results_since_s = results_since_s
        self._scene = Scene(frame)
        self._liveness = LivenessCheck(self._scene)
        self._objects = ObjectTracker()
        interval_s = self._settings.keyframe_interval_s
        self._requests = DetectionRequests(self._scene, frame.size, interval_s)

    def _follow(self, frame: Frame, elapsed_s: float) -> None:
        scene, tracks = self._scene, self._people.visible
        scene.update(frame, self._posed_xyxy())
        if not self._settings.every_frame:
            due = sorted(filter(self._needs_pose, tracks), key=lambda track: track.posed_s)
            tracks = due[: math.ceil(MAX_POSES_HZ * max(elapsed_s, STEP_S))]
        for track in tracks:
            track.follow(frame)
            track.posed_thumbnail = scene.thumbnail
        scene.explain(self._posed_xyxy())

    def _needs_pose(self, track: Track) -> bool:
        if track.pose is None:  # Only a detection can bring it back.
            return False
        waited_s = self._scene.time_s - track.posed_s
        if track.posed_thumbnail is None or waited_s >= STILL_INTERVAL_S:
            return True
        if track.limb_speed < SLOW_SPEED and waited_s < SLOW_INTERVAL_S:
            return False
        return self._scene.has_changed(track.body.xyxy, track.posed_thumbnail)

    def _posed_xyxy(self) -> Floats:
        posed = [track.body.xyxy for track in self._people.visible if track.pose is not None]
        return np.reshape(posed, (-1, 4))

    def _correct(self, frame: Frame, detections: Detections) -> None:
        if self._people.correct(frame, detections):
            self._requests.follow_up()
        if detections.region_xyxy is None:
            self._requests.searched_whole()
        tracks = self._people.visible
        self._objects.correct(detections, [track.body_at(detections.time_s) for track in tracks])

    def _described(self, frame: Frame) -> Bodies:
        people = {body.id: body for body in self._liveness.people(frame, self._people.visible)}
        shift_x, shift_y = self._scene.shift_px.tolist()
        return Bodies(
            frame.time_s,
            frame.size,
            tuple(people.values()),
            np.empty((len(people), 0), dtype=np.float32),
            "",
            self._objects.objects(people, frame.size),
            self._turn.quarters,
            (shift_x, shift_y),
        )

    def _request_detection(self) -> None:
        # With another appearance network or none, a model may fall back on geometry.
        needs_objects = self.needs_objects or self._settings.appearance != "siglip"
        request = self._requests.next(self._people.visible, needs_objects)
        if request:
            region = request.region_xyxy
            self._ask(
                request if region is None else DetectionRequest(self._turn.inverse.boxes(region))
            )
