"""image and detections -> bodies with their appearance, on the newest frame."""

import threading
from collections import deque
from collections.abc import Iterator, Mapping
from functools import partial

from std_msgs.msg import Header

from hoi_perception.geometry.calibration.camera_info import load_intrinsics
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.nodes.annotator import Annotator
from hoi_perception.nodes.base.diagnostics import Problem, RateMonitor
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import RecordPublisher
from hoi_perception.nodes.base.worker import FrameWorker
from hoi_perception.nodes.inputs.frame_input import FrameInput
from hoi_perception.nodes.inputs.intrinsics_and_depth import IntrinsicsAndDepth
from hoi_perception.nodes.settings import PoseNodeSettings
from hoi_perception.nodes.topics import (
    BODIES,
    DETECTION_REQUESTS,
    DETECTIONS,
    IMAGE,
    INTRINSICS,
    NEEDS_OBJECTS,
    SKIPPED,
)
from hoi_perception.records import Detections, Frame
from hoi_perception.stages.appearance import AppearanceStage
from hoi_perception.stages.privacy import PrivacyMask
from hoi_perception.stages.tracking.stage import TrackingStage
from hoi_perception.util.stamps import seconds

_DETECTION_TIMEOUT_S = 8.0
_STALE_APPEARANCE_S = 2.0
_LOOP_S = 1.0
"""A detection result further ahead than this is from a looping bag's previous pass."""


class PoseNode(ManagedNode[PoseNodeSettings]):
    kind, settings_type = "pose", PoseNodeSettings

    def advertise(self) -> None:
        self._frames = FrameInput(self)
        self._bodies = RecordPublisher(self, BODIES)
        self._requests = RecordPublisher(self, DETECTION_REQUESTS)
        self._intrinsics_publisher = RecordPublisher(self, INTRINSICS)
        self._annotator = Annotator(self)
        self._intrinsics: Intrinsics | None = None
        self._results = RateMonitor()
        self._ages_s: deque[float] = deque(maxlen=100)
        self._people = 0
        self._detected, self._detected_s = threading.Condition(), 0.0

    def configure(self) -> None:
        calibration, topic = self.settings.calibration, self.resolve_topic_name(IMAGE.name)
        self._calibration = load_intrinsics(calibration, topic) if calibration else None
        self._mask, self._header = PrivacyMask(self.settings), Header()
        self._stage = TrackingStage(
            self.settings, lambda request: self._requests.publish(request, self._header)
        )
        self._appearance = AppearanceStage(self.settings, live=not self.settings.lossless)

    def activate(self) -> None:
        self._worker = FrameWorker(self, self._track)
        self._annotator.open()
        self._frames.open(self._worker.offer, partial(IntrinsicsAndDepth, self, self._calibration))
        self.subscribe(DETECTIONS, self._on_detections, optional=True)
        self.subscribe(NEEDS_OBJECTS, self._on_needs_objects, optional=True)
        if self.settings.lossless:
            self.subscribe(SKIPPED, self._on_detections, optional=True)

    def problems(self) -> Iterator[Problem]:
        yield from self._frames.problems()
        has_detector = self.count_publishers(self.resolve_topic_name(DETECTIONS.name))
        if self._results.count and not has_detector:
            yield Problem("no detection node is running, so no new people will be detected")
        if (age_s := self._appearance.oldest_s) > _STALE_APPEARANCE_S:
            yield Problem(
                f"each person's appearance is renewed only every {age_s:.0f} s, so short"
                " activities may be missed: there are too many people for this machine"
            )

    def metrics(self) -> Mapping[str, object]:
        ages_ms = sorted(round(age_s * 1000) for age_s in self._ages_s.copy()) or [0]
        return {
            "frames_hz": self._results.rate_hz(),
            "frames_dropped": self._worker.dropped,
            "frames_unreadable": self._frames.unreadable,
            "last_frame_age_s": round(self._results.idle_s, 1),
            "latency_median_ms": ages_ms[len(ages_ms) // 2],
            "latency_p95_ms": ages_ms[len(ages_ms) * 95 // 100],
            "people": self._people,
            "appearance_age_s": round(self._appearance.oldest_s, 1),
        }

    def _on_needs_objects(self, needs_objects: bool, _: Header) -> None:
        self._stage.needs_objects = needs_objects

    def _on_detections(self, detections: Detections | None, header: Header) -> None:
        if detections is not None:
            self._stage.observe(detections)
        with self._detected:
            self._detected_s = seconds(header.stamp)
            self._detected.notify()

    def _track(self, frame: Frame, header: Header) -> None:
        if self.settings.lossless:
            with self._detected:
                self._detected.wait_for(
                    lambda: 0 <= self._detected_s - seconds(header.stamp) < _LOOP_S,
                    _DETECTION_TIMEOUT_S,
                )
        if not _is_same(frame.intrinsics, self._intrinsics):
            self._intrinsics = frame.intrinsics
            self._intrinsics_publisher.publish(frame.intrinsics, header)
        frame, self._header = self._mask.apply(frame), header
        bodies = self._appearance.process(frame, self._stage.process(frame))
        self._annotator.keep(frame, header)
        self._bodies.publish(bodies, header)
        self._results.tick()
        self._ages_s.append(max(0, self.now_s - frame.time_s))  # The driver's clock may be ahead.
        self._people = len(bodies.people)


def _is_same(first: Intrinsics | None, second: Intrinsics | None) -> bool:
    if first is second or first is None or second is None:
        return first is second
    return first.size == second.size and all(
        getattr(first, part).tobytes() == getattr(second, part).tobytes()
        for part in ("matrix", "distortion")
    )
