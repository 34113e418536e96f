"""Fits one multinomial logistic head."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from hoi_perception.networks.siglip.text import caption
from hoi_perception.records import PersonFeatures
from hoi_perception.stages.classification.logistic.model import Head, Inputs, Part
from hoi_perception.stages.classification.logistic.scoring import InputReader
from hoi_perception.util.arrays import Bools, Floats, Ints

PAIR_GROUPS = frozenset({"reach", "c_o", "s_o", "d_so", "d_so_3d"})
CONTEXT_SCALE = 0.5
NEVER = -20.0
"""The logit of a class that has no examples."""


@dataclass(frozen=True)
class HeadPlan:
    """What a head is to tell apart, and from what."""

    labels: tuple[str, ...]
    scales: Mapping[str, float]
    """The feature groups to read, and each one's scale. A larger scale is regularised less."""
    objects: tuple[str, ...] = ()
    context_objects: tuple[tuple[str, ...], ...] = ()
    """Other objects whose `reach` features the head reads."""
    least_object_score: float = 0
    captions: tuple[tuple[str, ...], ...] = ()

    def inputs(self, people: Sequence[PersonFeatures]) -> Inputs:
        """Leaves out the groups that none of the people has."""
        lengths = {
            name: len(values)
            for person in people
            for groups in (person.groups, *(pair.groups for pair in person.pairs))
            for name, values in groups.items()
        }
        lengths["captions"] = len(self.labels)
        wanted = [(name, self.objects if name in PAIR_GROUPS else ()) for name in self.scales]
        wanted += [("reach", context) for context in self.context_objects if "reach" in self.scales]
        parts = tuple(
            Part(group=name, length=lengths[name], objects=objects, missing=_usual(people, name))
            for name, objects in wanted
            if lengths.get(name) and (objects or name not in PAIR_GROUPS)
        )
        captions = self.captions if "captions" in self.scales else ()
        return Inputs(parts=parts, captions=captions, least_object_score=self.least_object_score)


def _usual(people: Sequence[PersonFeatures], group: str) -> Floats | None:
    """Imputes missing 3D distances with their mean, because zeros would mean touching."""
    if group != "d_so_3d":
        return None
    rows = [p.groups[group] for person in people for p in person.pairs if group in p.groups]
    return np.asarray(np.mean(rows, axis=0))


class Design:
    """People's input vectors for one plan, from which any number of heads can be fitted."""

    def __init__(self, plan: HeadPlan, people: Sequence[PersonFeatures]) -> None:
        self.plan = plan
        self.inputs = plan.inputs(people)
        self.embeddings = {text: caption(text) for row in self.inputs.captions for text in row}
        self._reader = reader = InputReader(self.inputs, self.embeddings)
        self.vectors: Floats = np.array([reader.vector(person) for person in people])
        self.has_object: Bools = np.array(
            [not plan.least_object_score or bool(reader.pairs(p, plan.objects)) for p in people]
        )
        """False for those whom the head will not score, because no object was detected."""

    def extend(self, people: Sequence[PersonFeatures]) -> Floats:
        """Adds people after the others, and gives their vectors."""
        added = np.array([self._reader.vector(person) for person in people])
        self.vectors = np.vstack([self.vectors, added])
        return added

    def fit(self, targets: Ints, weights: Floats, classes: int | None = None) -> Floats:
        """For the first people's targets, from 0 to `classes` - 1. Weight 0 leaves one out."""
        used = np.flatnonzero(weights)
        vectors, targets = self.vectors[used, :-1], targets[used]
        matrix = np.zeros((classes or len(self.plan.labels) + 1, vectors.shape[1] + 1), np.float32)
        matrix[:, -1] = NEVER
        present = np.unique(targets)
        if len(present) < 2:
            matrix[present, -1] = 0
            return matrix
        mean, gains = vectors.mean(axis=0), self._gains(vectors)
        fitted = LogisticRegression(max_iter=300, tol=1e-4).fit(
            (vectors - mean) * gains, targets, sample_weight=weights[used]
        )
        slopes = fitted.coef_ * gains
        rows = np.column_stack([slopes, fitted.intercept_ - slopes @ mean])
        matrix[present] = rows if len(present) > 2 else np.vstack([-rows, rows]) / 2
        return matrix

    def head(self, weights: Floats, naming_weights: Floats | None = None) -> Head:
        return Head(
            objects=self.plan.objects,
            labels=self.plan.labels,
            inputs=self.inputs,
            weights=weights,
            naming_weights=naming_weights,
        )

    def _gains(self, vectors: Floats) -> Floats:
        """Standardises by group, so that a feature with little variance is not amplified."""
        ends = np.cumsum([part.length for part in self.inputs.parts])
        gains = []
        for part, variances in zip(
            self.inputs.parts, np.split(vectors.var(axis=0), ends), strict=False
        ):
            scale = self.plan.scales[part.group]
            if part.objects in self.plan.context_objects:
                scale *= CONTEXT_SCALE
            gains += [scale / max(float(variances.sum()), 1e-2) ** 0.5] * part.length
        return np.array(gains, dtype=np.float32)
