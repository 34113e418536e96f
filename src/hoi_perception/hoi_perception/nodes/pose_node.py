"""image and detections -> bodies, on the newest frame."""

import threading
from collections import deque
from collections.abc import Iterator, Mapping
from functools import partial

from std_msgs.msg import Header

from hoi_perception.geometry.calibration.camera_info import load_lens
from hoi_perception.geometry.intrinsics import Lens
from hoi_perception.nodes.annotator import Annotator
from hoi_perception.nodes.base.diagnostics import Problem, Pulse
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import Outlet
from hoi_perception.nodes.base.worker import FrameWorker
from hoi_perception.nodes.inputs.frame_input import FrameInput
from hoi_perception.nodes.inputs.intrinsics_and_depth import Geometry
from hoi_perception.nodes.messages.fields import seconds
from hoi_perception.nodes.settings import PoseNodeSettings
from hoi_perception.nodes.topics import BODIES, DETECTIONS, IMAGE, LENS, SKIPPED
from hoi_perception.records import Detections, Frame
from hoi_perception.stages.tracking.stage import TrackingStage

_VERDICT_S = 8.0
_LAP_S = 1.0
"""A verdict that is further ahead than this is from a looping bag's last lap."""


class PoseNode(ManagedNode[PoseNodeSettings]):
    kind, settings_type = "pose", PoseNodeSettings

    def advertise(self) -> None:
        self._frames = FrameInput(self)
        self._bodies = Outlet(self, BODIES)
        self._lens_outlet = Outlet(self, LENS)
        self._annotator = Annotator(self)
        self._lens: Lens | None = None
        self._answers = Pulse()
        self._ages_s: deque[float] = deque(maxlen=100)
        self._people = 0
        self._judged, self._judged_s = threading.Condition(), 0.0

    def configure(self) -> None:
        calibration, topic = self.settings.calibration, self.resolve_topic_name(IMAGE.name)
        self._calibration = load_lens(calibration, topic) if calibration else None
        self._stage = TrackingStage(self.settings)

    def activate(self) -> None:
        self._worker = FrameWorker(self, self._track)
        self._annotator.open()
        self._frames.open(self._worker.offer, partial(Geometry, self, self._calibration))
        self.listen(DETECTIONS, self._take_verdict, may_be_quiet=True)
        if self.settings.lossless:
            self.listen(SKIPPED, self._take_verdict, may_be_quiet=True)

    def problems(self) -> Iterator[Problem]:
        yield from self._frames.problems()
        has_detector = self.count_publishers(self.resolve_topic_name(DETECTIONS.name))
        if self._answers.count and not has_detector:
            yield Problem("no detection node runs, so nobody new will be found")

    def figures(self) -> Mapping[str, object]:
        ages_ms = sorted(round(age_s * 1000) for age_s in self._ages_s.copy()) or [0]
        return {
            "frames_hz": self._answers.rate_hz(),
            "frames_dropped": self._worker.dropped,
            "frames_unreadable": self._frames.unreadable,
            "last_frame_age_s": round(self._answers.quiet_s, 1),
            "latency_median_ms": ages_ms[len(ages_ms) // 2],
            "latency_p95_ms": ages_ms[len(ages_ms) * 95 // 100],
            "people": self._people,
        }

    def _take_verdict(self, detections: Detections | None, header: Header) -> None:
        if detections is not None:
            self._stage.observe(detections)
        with self._judged:
            self._judged_s = seconds(header.stamp)
            self._judged.notify()

    def _track(self, frame: Frame, header: Header) -> None:
        if self.settings.lossless:
            with self._judged:
                self._judged.wait_for(
                    lambda: 0 <= self._judged_s - seconds(header.stamp) < _LAP_S, _VERDICT_S
                )
        if not _is_same(frame.lens, self._lens):
            self._lens = frame.lens
            self._lens_outlet.publish(frame.lens, header)
        bodies = self._stage.process(frame)
        self._annotator.keep(frame, header)
        self._bodies.publish(bodies, header)
        self._answers.beat()
        self._ages_s.append(max(0, self.now_s - frame.time_s))  # The driver's clock may be ahead.
        self._people = len(bodies.people)


def _is_same(first: Lens | None, second: Lens | None) -> bool:
    if first is second or first is None or second is None:
        return first is second
    return first.size == second.size and all(
        getattr(first, part).tobytes() == getattr(second, part).tobytes()
        for part in ("matrix", "distortion")
    )
