"""pair_features -> interactions. PAIN also reads the image."""

from collections import deque
from collections.abc import Iterable, Mapping
from functools import cached_property

from std_msgs.msg import Header

from hoi_perception.nodes.base.diagnostics import Problem
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import RecordPublisher, channel
from hoi_perception.nodes.base.worker import FrameWorker
from hoi_perception.nodes.inputs.frame_input import FrameInput
from hoi_perception.nodes.messages.vision import Detections2DPublisher
from hoi_perception.nodes.settings import ClassifierNodeSettings
from hoi_perception.nodes.topics import INTERACTIONS, NEEDS_OBJECTS, PAIR_FEATURES
from hoi_perception.records import Frame, PairFeatures
from hoi_perception.stages.classification.classifier import create_classifier
from hoi_perception.stages.privacy import PrivacyMask

WAITING_FRAMES = 16
"""Frames are buffered, because their features arrive later by the pose node's latency."""
MAX_LAG_S = 0.1


class ClassifierNode(ManagedNode[ClassifierNodeSettings]):
    kind, settings_type = "classifier", ClassifierNodeSettings
    dynamic_parameters = frozenset({"model"})

    def advertise(self) -> None:
        self._interactions = RecordPublisher(self, INTERACTIONS)
        self._detections_2d = Detections2DPublisher(self)
        self._needs_objects = RecordPublisher(self, NEEDS_OBJECTS)
        self._announced: bool | None = None
        self._waiting: deque[Frame] = deque(maxlen=WAITING_FRAMES)

    def configure(self) -> None:
        self.on_parameter_change(self.settings)

    def on_parameter_change(self, settings: ClassifierNodeSettings) -> None:
        self._stage = create_classifier(settings)
        self._announce_needs()

    def activate(self) -> None:
        self._worker: FrameWorker[PairFeatures] | None = None
        if self._stage.needs_image:
            mask = PrivacyMask(self.settings)
            self._frames.open(lambda frame, _: self._waiting.append(mask.apply(frame)))
            # Features from another process come on the executor, and would queue behind PAIN.
            if not channel(self, PAIR_FEATURES.name).has_local_publisher:
                self._worker = FrameWorker(self, self._classify)
        self.subscribe(PAIR_FEATURES, self._worker.offer if self._worker else self._classify)

    def problems(self) -> Iterable[Problem]:
        return self._frames.problems() if self._stage.needs_image else ()

    def metrics(self) -> Mapping[str, object]:
        return {"frames_dropped": self._worker.dropped} if self._worker else {}

    @cached_property
    def _frames(self) -> FrameInput:
        return FrameInput(self)

    def _announce_needs(self) -> None:
        if self._announced != self._stage.needs_objects:
            self._announced = self._stage.needs_objects
            self._needs_objects.publish(self._announced, Header())

    def _classify(self, features: PairFeatures, header: Header) -> None:
        self._announce_needs()  # The model may have been reloaded.
        # The nearest, since an image can be lost on its way here, or be stamped on arrival.
        frames = self._waiting.copy()
        frame = min(frames, key=lambda each: abs(each.time_s - features.time_s), default=None)
        is_fresh = frame is not None and abs(frame.time_s - features.time_s) <= MAX_LAG_S
        interactions = self._stage.process(features, frame if is_fresh else None)
        self._interactions.publish(interactions, header)
        self._detections_2d.publish(interactions, header)
