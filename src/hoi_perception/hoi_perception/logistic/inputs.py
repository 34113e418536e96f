"""Lays a person's feature groups out as the vector that a head multiplies."""

from collections.abc import Sequence

import numpy as np

from hoi_perception.arrays import Floats
from hoi_perception.features.reach import GRIP
from hoi_perception.logistic.model import Input
from hoi_perception.records import Pair, PersonFeatures

_INTERCEPT = np.ones(1, dtype=np.float32)


def input_vector(person: PersonFeatures, inputs: Sequence[Input], least_score: float = 0) -> Floats:
    parts = []
    for part in inputs:
        values = _group(person, part, least_score)
        parts.append(np.zeros(part.length, dtype=np.float32) if values is None else values)
    return np.concatenate([*parts, _INTERCEPT])


def best_pair(
    person: PersonFeatures, objects: Sequence[str], least_score: float = 0
) -> Pair | None:
    """The one of these objects that the person most likely uses."""
    pairs = _pairs(person, objects, least_score)
    return max(
        pairs, key=lambda pair: (pair.groups["reach"][GRIP], pair.object.score), default=None
    )


def _pairs(person: PersonFeatures, objects: Sequence[str], least_score: float) -> list[Pair]:
    return [p for p in person.pairs if p.object.name in objects and p.object.score >= least_score]


def _group(person: PersonFeatures, part: Input, least_score: float) -> Floats | None:
    if not part.objects:
        return person.groups.get(part.group)
    if part.group == "reach":
        # Several weak boxes often share one object, so each measure takes its best.
        rows = [pair.groups["reach"] for pair in _pairs(person, part.objects, least_score)]
        return np.maximum.reduce(rows) if rows else None
    pair = best_pair(person, part.objects, least_score)
    return pair.groups.get(part.group) if pair else None


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
