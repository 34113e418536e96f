"""bodies -> pair_features: the paper's feature fusion."""

from std_msgs.msg import Header

from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import RecordPublisher
from hoi_perception.nodes.topics import BODIES, PAIR_FEATURES
from hoi_perception.records import Bodies
from hoi_perception.settings import Settings
from hoi_perception.stages.features.stage import FeatureStage


class FeatureNode(ManagedNode[Settings]):
    kind, settings_type = "features", Settings

    def advertise(self) -> None:
        self._features = RecordPublisher(self, PAIR_FEATURES)

    def configure(self) -> None:
        self._stage = FeatureStage()

    def activate(self) -> None:
        self.subscribe(BODIES, self._describe)

    def _describe(self, bodies: Bodies, header: Header) -> None:
        self._features.publish(self._stage.process(bodies), header)
