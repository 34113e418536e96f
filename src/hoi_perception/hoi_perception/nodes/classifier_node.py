"""pair_features -> interactions."""

from std_msgs.msg import Header

from hoi_perception.logistic.stage import ClassifierStage
from hoi_perception.nodes.links import Outlet
from hoi_perception.nodes.managed_node import ManagedNode
from hoi_perception.nodes.topics import INTERACTIONS, PAIR_FEATURES
from hoi_perception.records import PairFeatures
from hoi_perception.settings import ClassifierSettings


class ClassifierNode(ManagedNode[ClassifierSettings]):
    kind, settings_type = "classifier", ClassifierSettings
    live_parameters = frozenset({"model"})

    def advertise(self) -> None:
        self._interactions = Outlet(self, INTERACTIONS)

    def configure(self) -> None:
        self.retune(self.settings)

    def retune(self, settings: ClassifierSettings) -> None:
        self._stage = ClassifierStage(settings)

    def activate(self) -> None:
        self.listen(PAIR_FEATURES, self._classify)

    def _classify(self, features: PairFeatures, header: Header) -> None:
        self._interactions.publish(self._stage.process(features), header)
