"""Builds each head's input vector, scores a person's classes, and smooths the scores over time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hoi_perception.classes import MEMORY_S
from hoi_perception.networks.siglip.embedder import LOGIT_SCALE
from hoi_perception.records import Interaction, ObjectDetection, Pair, Person, PersonFeatures
from hoi_perception.stages.classification.classifier import select_reported
from hoi_perception.stages.classification.logistic.model import Head, Inputs, Part, Variant
from hoi_perception.stages.features.reach import GRIP
from hoi_perception.stages.features.stage import BEYOND_REACH
from hoi_perception.util.arrays import Floats

MAX_LOG_ODDS = 8.0
_INTERCEPT = np.ones(1, dtype=np.float32)
NAME_MEMORY_S = 2.0
POSTURE_MEMORY_S = 0.1
POSTURE_THRESHOLD = 0.5
LOW_POSTURES = ("sitting", "lying")
DOUBT_S = 2.0
SEEN_GRIP = 0.12
"""A weaker or farther detection is not shown as the object in use."""
OUT_OF_REACH_FACTOR = 0.1
"""Multiplies a score when depth shows that the object is not really in the hand."""


class InputReader:
    def __init__(self, inputs: Inputs, embeddings: Mapping[str, Floats]) -> None:
        self._inputs = inputs
        self._embeddings = np.array([embeddings[text] for row in inputs.captions for text in row])
        self._first_captions = np.cumsum([0, *map(len, inputs.captions)])[:-1]
        self._appearance: Floats | None = None

    def vector(self, person: PersonFeatures) -> Floats:
        """Ends in a 1 for the intercept."""
        parts = []
        for part in self._inputs.parts:
            values = self._part(person, part)
            if values is None:
                values = np.zeros(part.length, np.float32) if part.missing is None else part.missing
            parts.append(values)
        return np.concatenate([*parts, _INTERCEPT])

    def pairs(self, person: PersonFeatures, objects: Sequence[str]) -> list[Pair]:
        least = self._inputs.least_object_score
        return [p for p in person.pairs if p.object.name in objects and p.object.score >= least]

    def _part(self, person: PersonFeatures, part: Part) -> Floats | None:
        if part.group == "captions":
            if person.groups["appearance"] is not self._appearance:
                self._appearance = person.groups["appearance"]
                self._log_odds = self._caption_log_odds(self._appearance)
            return self._log_odds
        if not part.objects:
            return person.groups.get(part.group)
        pairs = [p for p in self.pairs(person, part.objects) if BEYOND_REACH not in p.groups]
        if not pairs:
            return None
        if part.group == "reach":
            # Several weak boxes often share one object, so each measure takes its best.
            return np.asarray(np.maximum.reduce([pair.groups["reach"] for pair in pairs]))
        return max(pairs, key=grip).groups.get(part.group)

    def _caption_log_odds(self, appearance: Floats) -> Floats:
        """The log odds of each label's captions against those of "none"."""
        # Not `@`: at this size BLAS wakes its threads, which then spin and starve the networks.
        cosines = np.einsum("cw,w->c", self._embeddings, appearance)
        fits = np.logaddexp.reduceat(LOGIT_SCALE * cosines, self._first_captions)
        return np.asarray(MAX_LOG_ODDS * np.tanh((fits[1:] - fits[0]) / MAX_LOG_ODDS))


def grip(pair: Pair) -> float:
    """How strongly the geometry suggests that the person is using the object."""
    reach = pair.groups["reach"]
    return float(reach[GRIP] + 0.01 * reach[0])


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


@dataclass(slots=True)
class _MovingAverage:
    """An exponentially weighted moving average, which may fall more slowly than it rises."""

    rise_s: float
    fall_s: Floats | float
    value: Floats | None = None
    rise_weight: float = 0
    fall_weight: Floats | float = 0

    def update(self, value: Floats, elapsed_s: float) -> Floats:
        self.rise_weight = self.rise_weight * math.exp(-elapsed_s / self.rise_s) + 1
        self.fall_weight = self.fall_weight * np.exp(-elapsed_s / self.fall_s) + 1
        before = value if self.value is None else self.value
        weight = np.where(value > before, self.rise_weight, self.fall_weight)
        self.value = before + (value - before) / weight
        return self.value


class HeadScorer:
    def __init__(self, head: Head, variant: Variant, memory_s: float) -> None:
        self._head = head
        self._reader = InputReader(head.inputs, variant.captions)
        self._scores = _MovingAverage(memory_s, np.array(head.fade_s or memory_s))
        self._name_votes = _MovingAverage(NAME_MEMORY_S, NAME_MEMORY_S)
        self._person: PersonFeatures | None = None

    def candidates(self, person: PersonFeatures, elapsed_s: float) -> list[Interaction]:
        if person is not self._person:
            self._person, self._instant = person, self._scored(person)
        scores, votes, xyxy = self._instant
        objects = self._head.objects
        name = objects[0] if objects else None
        if votes is not None:
            name = objects[self._name_votes.update(votes, elapsed_s).argmax()]
        steady = self._scores.update(scores, elapsed_s).tolist()
        return [
            Interaction(label, name, score, xyxy)
            for label, score in zip(self._head.labels, steady, strict=True)
        ]

    def _scored(self, person: PersonFeatures) -> tuple[Floats, Floats | None, Floats | None]:
        """This instant's scores, its votes for the object's name, and the object's box."""
        head = self._head
        inputs = self._reader.vector(person)
        scores = softmax(head.weights @ inputs)[1:]
        pair = max(self._reader.pairs(person, head.objects), key=grip, default=None)
        detection = pair.object if pair and grip(pair) >= SEEN_GRIP else None
        if pair is None and head.inputs.least_object_score:
            scores *= 0
        if pair and detection and BEYOND_REACH in pair.groups:
            scores, detection = scores * OUT_OF_REACH_FACTOR, None
        return scores, self._votes(inputs, detection), detection.xyxy if detection else None

    def _votes(self, inputs: Floats, detection: ObjectDetection | None) -> Floats | None:
        head = self._head
        if len(head.objects) < 2:
            return None
        votes = np.array(
            [
                detection.score if detection and detection.name == name else 0
                for name in head.objects
            ]
        )
        if head.naming_weights is not None:
            votes = votes + softmax(head.naming_weights @ inputs)
        return votes


class PersonScorer:
    def __init__(self, variant: Variant) -> None:
        self._threshold = variant.threshold
        self._heads = [HeadScorer(head, variant, MEMORY_S) for head in variant.heads]
        self._posture = variant.posture and HeadScorer(variant.posture, variant, POSTURE_MEMORY_S)
        self._last_posture: tuple[str | None, float] = None, 0
        self._waited_s = 0.0

    def score(
        self, person: PersonFeatures, elapsed_s: float = 0, doubtful: Sequence[str] = ()
    ) -> Person:
        """A `doubtful` posture has to last before it counts."""
        candidates = tuple(c for head in self._heads for c in head.candidates(person, elapsed_s))
        postures = self._posture.candidates(person, elapsed_s) if self._posture else []
        posture = _posture({candidate.verb: candidate.score for candidate in postures})
        is_suspect = posture[0] in doubtful and posture[0] != self._last_posture[0]
        self._waited_s = self._waited_s + elapsed_s if is_suspect else 0
        if not is_suspect or self._waited_s >= DOUBT_S:
            self._last_posture = posture
        reported = select_reported(candidates, self._threshold, person.body)
        return Person(person.body, *self._last_posture, reported, candidates)


def _posture(scores: dict[str, float]) -> tuple[str | None, float]:
    """Someone between standing and walking is clearly upright, so those two count together."""
    low = {name: scores.pop(name, 0) for name in LOW_POSTURES}
    for alike in low, scores:
        if (belief := sum(alike.values())) >= POSTURE_THRESHOLD:
            return max(alike, key=alike.__getitem__), belief
    return None, 0
