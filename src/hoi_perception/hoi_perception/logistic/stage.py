"""The classifier stage: scores each person's classes, and steadies the scores over time."""

import logging
import math
import time
from dataclasses import dataclass

import numpy as np

from hoi_perception.arrays import Floats
from hoi_perception.errors import UserError
from hoi_perception.features.reach import GRIP
from hoi_perception.logistic.inputs import best_pair, input_vector, softmax
from hoi_perception.logistic.model import Head, Variant, load_model, model_file
from hoi_perception.records import Interaction, Interactions, PairFeatures, Person, PersonFeatures
from hoi_perception.selection import reported
from hoi_perception.settings import ClassifierSettings

INTERACTION_MEMORY_S = 0.6
"""Weak evidence adds up over a few keyframes."""
POSTURE_MEMORY_S = 0.15
POSTURE_THRESHOLD = 0.5
SEEN_GRIP = 0.12
"""A weaker or farther detection is not shown as the object in use."""
RELOAD_CHECK_S = 1.0

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Average:
    """A mean over time in which older values fade."""

    memory_s: float
    value: Floats | None = None
    weight: float = 0

    def update(self, value: Floats, elapsed_s: float) -> Floats:
        self.weight = self.weight * math.exp(-elapsed_s / self.memory_s) + 1
        self.value = (
            value if self.value is None else self.value + (value - self.value) / self.weight
        )
        return self.value


class _PersonScorer:
    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._scores = [_Average(INTERACTION_MEMORY_S) for _ in variant.heads]
        self._names = [_Average(3 * INTERACTION_MEMORY_S) for _ in variant.heads]
        self._posture = _Average(POSTURE_MEMORY_S)

    def score(self, person: PersonFeatures, elapsed_s: float) -> Person:
        candidates = [
            candidate
            for index in range(len(self._variant.heads))
            for candidate in self._candidates(index, person, elapsed_s)
        ]
        chosen = reported(candidates, self._variant.threshold)
        return Person(
            person.body, *self._best_posture(person, elapsed_s), chosen, tuple(candidates)
        )

    def _candidates(
        self, index: int, person: PersonFeatures, elapsed_s: float
    ) -> list[Interaction]:
        head = self._variant.heads[index]
        inputs = input_vector(person, head.inputs, head.least_object_score)
        pair = best_pair(person, head.objects, head.least_object_score)
        scores = softmax(head.weights @ inputs)[1:]
        if head.least_object_score and pair is None:
            scores *= 0
        seen = pair.object if pair and pair.groups["reach"][GRIP] >= SEEN_GRIP else None
        name = head.objects[0] if head.objects else None
        if len(head.objects) > 1:
            votes = _name_votes(head, inputs, seen.name if seen else None)
            name = head.objects[self._names[index].update(votes, elapsed_s).argmax()]
        steady = self._scores[index].update(scores, elapsed_s).tolist()
        return [
            Interaction(verb, name, score, seen.xyxy if seen else None)
            for verb, score in zip(head.labels, steady, strict=True)
        ]

    def _best_posture(self, person: PersonFeatures, elapsed_s: float) -> tuple[str | None, float]:
        head = self._variant.posture
        if head is None:
            return None, 0.0
        scores = softmax(head.weights @ input_vector(person, head.inputs))[1:]
        scores = self._posture.update(scores, elapsed_s)
        best = int(scores.argmax())
        # Someone between standing and walking is still clearly one or the other.
        upright = [label != "sitting" for label in head.labels]
        belief = scores[upright].sum() if upright[best] else scores[best]
        return (
            (head.labels[best], float(scores[best])) if belief >= POSTURE_THRESHOLD else (None, 0)
        )


def _name_votes(head: Head, inputs: Floats, seen_name: str | None) -> Floats:
    if seen_name is not None or head.naming_weights is None:
        return np.array([name == seen_name for name in head.objects], dtype=np.float32)
    return softmax(head.naming_weights @ inputs)


class ClassifierStage:
    def __init__(self, settings: ClassifierSettings) -> None:
        self._folder = settings.model
        self._revision = self._file_revision()
        self.model = load_model(self._folder)
        self._checked = time.monotonic()
        self._time_s = 0.0
        self._variant: Variant | None = None
        self._scorers: dict[int, _PersonScorer] = {}

    def process(self, features: PairFeatures) -> Interactions:
        self._reload_if_changed()
        variant = self.model.variant(features.extractor)
        elapsed_s, self._time_s = features.time_s - self._time_s, features.time_s
        if variant is not self._variant or elapsed_s < 0:
            self._variant, self._scorers = variant, {}
            self._warn_of_other_extractor(features.extractor)
        self._scorers = {
            person.body.id: self._scorers.get(person.body.id) or _PersonScorer(variant)
            for person in features.people
        }
        people = (self._scorers[p.body.id].score(p, max(elapsed_s, 0)) for p in features.people)
        return Interactions(features.time_s, features.image_size, variant.threshold, tuple(people))

    def _warn_of_other_extractor(self, extractor: str) -> None:
        if extractor and self.model.extractor not in ("", extractor):
            log.warning(
                "%s was fitted on another appearance extractor, so only its geometry is used",
                model_file(self._folder),
            )

    def _file_revision(self) -> int | None:
        path = model_file(self._folder)
        return path.stat().st_mtime_ns if path.is_file() else None

    def _reload_if_changed(self) -> None:
        if time.monotonic() - self._checked < RELOAD_CHECK_S:
            return
        self._checked = time.monotonic()
        if (revision := self._file_revision()) != self._revision:
            self._revision = revision
            try:
                self.model = load_model(self._folder)
                log.info("Loaded the new %s", model_file(self._folder))
            except UserError as error:
                log.warning("Keeping the model in use: %s", error)
