"""The choice between the two classifiers. Nothing after it knows which one ran."""

from typing import Protocol

from hoi_perception.evaluation.classes import ScoredClass, classes_of
from hoi_perception.logistic.stage import ClassifierStage
from hoi_perception.records import Frame, Interactions, PairFeatures
from hoi_perception.settings import ClassifierSettings


class Classifier(Protocol):
    classes: list[ScoredClass]

    def process(self, features: PairFeatures, frame: Frame | None) -> Interactions: ...


def classifier_for(settings: ClassifierSettings) -> Classifier:
    if settings.classifier == "logistic":
        return _Logistic(settings)
    from hoi_perception.pain.stage import PainStage

    return PainStage(settings)


class _Logistic:
    def __init__(self, settings: ClassifierSettings) -> None:
        self._stage = ClassifierStage(settings)
        self.classes = classes_of(self._stage.model)

    def process(self, features: PairFeatures, frame: Frame | None) -> Interactions:
        return self._stage.process(features)
