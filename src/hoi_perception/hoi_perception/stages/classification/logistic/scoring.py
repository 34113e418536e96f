"""Scores one person's classes frame after frame, and steadies the scores over time."""

import math
from dataclasses import dataclass

import numpy as np

from hoi_perception.records import Interaction, Person, PersonFeatures, SeenObject
from hoi_perception.stages.classification.classifier import reported
from hoi_perception.stages.classification.logistic.inputs import InputReader, grip, softmax
from hoi_perception.stages.classification.logistic.model import Head, Variant
from hoi_perception.stages.features.stage import BEYOND_REACH
from hoi_perception.util.arrays import Floats

INTERACTION_MEMORY_S = 0.6
"""Weak evidence adds up over a few keyframes."""
NAME_MEMORY_S = 2.0
POSTURE_MEMORY_S = 0.1
POSTURE_THRESHOLD = 0.5
SEEN_GRIP = 0.12
"""A weaker or farther detection is not shown as the object in use."""
REFUTED = 0.1
"""What is left of a score when depth shows that the object only seems to be in the hand."""


@dataclass(slots=True)
class _Average:
    """A mean over time in which older values fade."""

    memory_s: float
    value: Floats | None = None
    weight: float = 0

    def update(self, value: Floats, elapsed_s: float) -> Floats:
        self.weight = self.weight * math.exp(-elapsed_s / self.memory_s) + 1
        before = value if self.value is None else self.value
        self.value = before + (value - before) / self.weight
        return self.value


class HeadScorer:
    def __init__(self, head: Head, variant: Variant, memory_s: float) -> None:
        self._head = head
        self._reader = InputReader(head.inputs, variant.captions)
        self._scores = _Average(memory_s)
        self._name_votes = _Average(NAME_MEMORY_S)

    def candidates(self, person: PersonFeatures, elapsed_s: float) -> list[Interaction]:
        head = self._head
        inputs = self._reader.vector(person)
        scores = softmax(head.weights @ inputs)[1:]
        pair = max(self._reader.pairs(person, head.objects), key=grip, default=None)
        seen = pair.object if pair and grip(pair) >= SEEN_GRIP else None
        if pair is None and head.inputs.least_object_score:
            scores *= 0
        if pair and seen and BEYOND_REACH in pair.groups:
            scores, seen = scores * REFUTED, None
        name = self._object_name(inputs, seen, elapsed_s)
        steady = self._scores.update(scores, elapsed_s).tolist()
        return [
            Interaction(label, name, score, seen.xyxy if seen else None)
            for label, score in zip(head.labels, steady, strict=True)
        ]

    def _object_name(self, inputs: Floats, seen: SeenObject | None, elapsed_s: float) -> str | None:
        head = self._head
        if len(head.objects) < 2:
            return head.objects[0] if head.objects else None
        votes = np.array([seen.score if seen and seen.name == name else 0 for name in head.objects])
        if head.naming_weights is not None:
            votes = votes + softmax(head.naming_weights @ inputs)
        return head.objects[self._name_votes.update(votes, elapsed_s).argmax()]


class PersonScorer:
    def __init__(self, variant: Variant) -> None:
        self._threshold = variant.threshold
        self._heads = [HeadScorer(head, variant, INTERACTION_MEMORY_S) for head in variant.heads]
        self._posture = variant.posture and HeadScorer(variant.posture, variant, POSTURE_MEMORY_S)

    def score(self, person: PersonFeatures, elapsed_s: float = 0) -> Person:
        candidates = tuple(c for head in self._heads for c in head.candidates(person, elapsed_s))
        postures = self._posture.candidates(person, elapsed_s) if self._posture else []
        posture, belief = _posture({candidate.verb: candidate.score for candidate in postures})
        return Person(
            person.body, posture, belief, reported(candidates, self._threshold), candidates
        )


def _posture(scores: dict[str, float]) -> tuple[str | None, float]:
    """Someone between standing and walking is clearly upright, so those two count together."""
    sitting = scores.pop("sitting", 0)
    if sitting >= POSTURE_THRESHOLD:
        return "sitting", sitting
    if (upright := sum(scores.values())) >= POSTURE_THRESHOLD:
        return max(scores, key=scores.__getitem__), upright
    return None, 0
