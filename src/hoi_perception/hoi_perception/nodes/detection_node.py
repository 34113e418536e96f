"""image -> detections, on keyframes, in parallel with the pose node."""

from collections.abc import Iterable, Mapping

from std_msgs.msg import Header

from hoi_perception.nodes.base.diagnostics import Problem, RateMonitor
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import RecordPublisher
from hoi_perception.nodes.base.worker import FrameWorker
from hoi_perception.nodes.inputs.frame_input import FrameInput
from hoi_perception.nodes.settings import DetectionNodeSettings
from hoi_perception.nodes.topics import DETECTION_REQUESTS, DETECTIONS, SKIPPED
from hoi_perception.records import Frame
from hoi_perception.stages.detection.stage import DetectionStage
from hoi_perception.stages.privacy import PrivacyMask


class DetectionNode(ManagedNode[DetectionNodeSettings]):
    kind, settings_type = "detection", DetectionNodeSettings

    def advertise(self) -> None:
        self._frames = FrameInput(self)
        self._detections = RecordPublisher(self, DETECTIONS)
        self._skipped = RecordPublisher(self, SKIPPED)
        self._keyframes = RateMonitor()

    def configure(self) -> None:
        self._stage = DetectionStage(self.settings, live=not self.settings.lossless)
        self._mask = PrivacyMask(self.settings)

    def activate(self) -> None:
        self._frames.open(FrameWorker(self, self._detect).offer)
        self.subscribe(
            DETECTION_REQUESTS,
            lambda request, _: self._stage.schedule.request(request),
            optional=True,
        )

    def problems(self) -> Iterable[Problem]:
        return self._frames.problems()

    def metrics(self) -> Mapping[str, object]:
        return {"keyframes_hz": self._keyframes.rate_hz()}

    def _detect(self, frame: Frame, header: Header) -> None:
        if (detections := self._stage.process(self._mask.apply(frame))) is not None:
            self._keyframes.tick()
            self._detections.publish(detections, header)
        elif self.settings.lossless:
            self._skipped.publish(None, header)
