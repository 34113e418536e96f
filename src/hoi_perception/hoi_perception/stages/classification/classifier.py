"""The classifier interface, and which scored classes are reported (the paper's equation 3)."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Protocol

from hoi_perception.records import Body, Frame, Interaction, Interactions, PairFeatures, ScoredClass
from hoi_perception.settings import CLASSIFIERS, ClassifierSettings

SIMULTANEOUS_SCORE = 0.8


class Classifier(Protocol):
    @property
    def needs_image(self) -> bool:
        """Whether `process` reads the frame. If not, its node subscribes to no images."""

    @property
    def needs_objects(self) -> bool:
        """Whether it relies on detected objects, which the detector must then keep fresh."""

    @property
    def classes(self) -> list[ScoredClass]: ...

    def process(self, features: PairFeatures, frame: Frame | None) -> Interactions: ...


def create_classifier(settings: ClassifierSettings) -> Classifier:
    classifier: Classifier = resolve_name(CLASSIFIERS[settings.classifier])(settings)
    if settings.classes or settings.thresholds:
        from hoi_perception.stages.classification.selection import Selection

        return Selection(classifier, settings)
    return classifier


def select_reported(
    candidates: Iterable[Interaction], threshold: float, body: Body | None = None
) -> tuple[Interaction, ...]:
    """The best class if it reaches `threshold`, then any other above 80%.

    The same verb with another object, as with a phone and a cup, needs only the threshold. A `body`
    that may be a poster does nothing.
    """
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    if not ranked or ranked[0].score < threshold or (body and body.awaits_life):
        return ()
    best, *others = ranked
    return best, *(
        other
        for other in others
        if other.score > SIMULTANEOUS_SCORE
        or (other.verb == best.verb and other.score >= threshold)
    )
