"""The choice between the two classifiers. Nothing after it knows which one ran."""

from typing import Protocol

from hoi_perception.logistic.stage import LogisticStage
from hoi_perception.records import Frame, Interactions, PairFeatures, ScoredClass
from hoi_perception.settings import ClassifierSettings


class Classifier(Protocol):
    @property
    def classes(self) -> list[ScoredClass]: ...

    def process(self, features: PairFeatures, frame: Frame | None) -> Interactions: ...


def classifier_for(settings: ClassifierSettings) -> Classifier:
    if settings.classifier == "logistic":
        return LogisticStage(settings)
    from hoi_perception.pain.stage import PainStage

    return PainStage(settings)
