"""Lays a person's feature groups out as the vector that a head multiplies."""

from collections.abc import Mapping, Sequence

import numpy as np

from hoi_perception.networks.siglip.embedder import SHARPNESS
from hoi_perception.records import Pair, PersonFeatures
from hoi_perception.stages.classification.logistic.model import Inputs, Part
from hoi_perception.stages.features.reach import GRIP
from hoi_perception.stages.features.stage import BEYOND_REACH
from hoi_perception.util.arrays import Floats

SUREST_LOG_ODDS = 8.0
_INTERCEPT = np.ones(1, dtype=np.float32)


class InputReader:
    def __init__(self, inputs: Inputs, directions: Mapping[str, Floats]) -> None:
        self._inputs = inputs
        self._directions = np.array([directions[text] for row in inputs.captions for text in row])
        self._first_captions = np.cumsum([0, *map(len, inputs.captions)])[:-1]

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
            return self._caption_log_odds(person.groups["appearance"])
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
        """How much better each label's captions fit than those of "none"."""
        # Not `@`: at this size BLAS wakes its threads, which then spin and starve the networks.
        cosines = np.einsum("cw,w->c", self._directions, appearance)
        fits = np.logaddexp.reduceat(SHARPNESS * cosines, self._first_captions)
        return np.asarray(SUREST_LOG_ODDS * np.tanh((fits[1:] - fits[0]) / SUREST_LOG_ODDS))


def grip(pair: Pair) -> float:
    """How firmly the object seems to be in the person's use."""
    reach = pair.groups["reach"]
    return float(reach[GRIP] + 0.01 * reach[0])


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
