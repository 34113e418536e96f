"""A site's choice of classes, and of how readily each is reported."""

from dataclasses import replace

from hoi_perception.classes import Label, parse_label
from hoi_perception.records import Frame, Interaction, Interactions, PairFeatures, ScoredClass
from hoi_perception.settings import ClassifierSettings
from hoi_perception.stages.classification.classifier import Classifier, select_reported
from hoi_perception.util.errors import UserError, unknown_name


class Selection:
    """Wraps a classifier. Scores are rescaled, so that fusion needs only the model's threshold."""

    def __init__(self, classifier: Classifier, settings: ClassifierSettings) -> None:
        self._classifier = classifier
        self._wanted = [self._label(name) for name in settings.classes]
        self._thresholds = {self._label(name): value for name, value in settings.thresholds.items()}

    @property
    def needs_image(self) -> bool:
        return self._classifier.needs_image

    @property
    def needs_objects(self) -> bool:
        return self._classifier.needs_objects

    @property
    def classes(self) -> list[ScoredClass]:
        return [each for each in self._classifier.classes if self._is_wanted(each)]

    def process(self, features: PairFeatures, frame: Frame | None) -> Interactions:
        result = self._classifier.process(features, frame)
        by_name = {(c.verb, name): c for c in self.classes for name in c.objects or (None,)}
        people = []
        for person in result.people:
            candidates = tuple(
                self._rescaled(each, by_name[each.verb, each.object], result.threshold)
                for each in person.candidates
                if (each.verb, each.object) in by_name
            )
            interactions = select_reported(candidates, result.threshold, person.body)
            people.append(replace(person, interactions=interactions, candidates=candidates))
        return replace(result, people=tuple(people))

    def _label(self, name: str) -> Label:
        label, offered = parse_label(name), self._classifier.classes
        if not any(label.names(each.verb, each.objects) for each in offered):
            raise UserError(unknown_name("class", name, dict.fromkeys(c.verb for c in offered)))
        return label

    def _is_wanted(self, scored: ScoredClass) -> bool:
        return not self._wanted or any(w.names(scored.verb, scored.objects) for w in self._wanted)

    def _rescaled(self, candidate: Interaction, scored: ScoredClass, usual: float) -> Interaction:
        for label, own in self._thresholds.items():
            if label.names(scored.verb, scored.objects):
                weighted = candidate.score * usual * (1 - own)
                score = weighted / (weighted + (1 - candidate.score) * own * (1 - usual))
                return replace(candidate, score=score)
        return candidate
