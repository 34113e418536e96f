"""Fits the head of one new class, and tests it on stretches of time that it has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hoi_perception.classes import Label
from hoi_perception.learning.evaluation.metrics import mean_of_defined
from hoi_perception.learning.training.fitting import Design, HeadPlan
from hoi_perception.learning.training.recipes import negative_captions
from hoi_perception.learning.training.samples import Sample
from hoi_perception.networks.siglip.text import caption
from hoi_perception.stages.classification.logistic.inputs import softmax
from hoi_perception.stages.classification.logistic.model import Head
from hoi_perception.util.arrays import Bools, Floats

GEOMETRY = {"arms": 0.5, "stance": 0.5, "motion": 0.2, "reach": 0.7, "d_so_3d": 0.5}
APPEARANCE = {"captions": 2.0, "appearance": 0.5}
"""Little of the raw appearance: from one person in one room it would learn the room."""
SAME_MEANING = 0.93
"""A rival caption this like the class's own is another way to say it."""
WORTH = 60
"""However many frames they span, the examples weigh as much as this many strangers."""
SUSPECT_SHARE = 0.03
"""The strangers who look most like the class may be doing it, so they are not held against it."""
STRETCHES = 3
GAP_S = 0.5
"""Frames this near to a held-back stretch are not trained on."""


@dataclass(frozen=True)
class Marks:
    """Shares of held-back samples. NaN where there were too few to hold any back."""

    found: float
    """Of examples."""
    rejected: float
    """Of the user's counter-examples."""
    rejected_strangers: float

    @property
    def accuracy(self) -> float:
        """Examples and counter-examples weigh the same."""
        rejected = self.rejected_strangers if np.isnan(self.rejected) else self.rejected
        return (self.found + rejected) / 2


class Lesson:
    def __init__(
        self, label: Label, samples: Sequence[Sample], strangers: Sequence[Sample], appearance: bool
    ) -> None:
        self._samples = [*samples, *strangers]
        self.design = Design(_plan(label, appearance), [s.features for s in self._samples])
        self._is_example = np.array([sample.is_example for sample in self._samples])
        self._is_stranger = np.arange(len(self._samples)) >= len(samples)
        self._is_counter = ~self._is_example & ~self._is_stranger

    def head(self) -> Head:
        head = self.design.head(self._fit(np.ones(len(self._samples), dtype=bool)))
        return head.model_copy(update={"is_taught": True})

    def marks(self, threshold: float) -> Marks:
        said = np.full(len(self._samples), np.nan)
        for held_back, trained in self._splits():
            if (trained & self._is_example).any():
                said[held_back] = self._scores(self._fit(trained))[held_back] >= threshold
        found, *wrong = (
            mean_of_defined(said[kind].tolist())
            for kind in (self._is_example, self._is_counter, self._is_stranger)
        )
        return Marks(found, 1 - wrong[0], 1 - wrong[1])

    def _splits(self) -> Iterator[tuple[Bools, Bools]]:
        takes = np.unique([sample.take for sample in self._samples], return_inverse=True)[1]
        # Takes lie far apart on one line, so that only frames of the same take can be neighbours.
        times_s = np.array([sample.time_s for sample in self._samples]) + 1e7 * takes
        kinds = (self._is_example, self._is_counter, self._is_stranger)
        thirds = (np.array_split(np.flatnonzero(kind), STRETCHES) for kind in kinds)
        for parts in zip(*thirds, strict=True):
            held_back = np.isin(np.arange(len(times_s)), np.concatenate(parts))
            nearest_s = np.abs(times_s[:, None] - times_s[held_back]).min(axis=1)
            yield held_back, nearest_s > GAP_S

    def _fit(self, used: Bools) -> Floats:
        weights = (used & self._is_stranger).astype(float)
        for kind in (self._is_example, self._is_counter):
            count = int(np.count_nonzero(kind & used))
            weights[kind & used] = min(WORTH / max(count, 1), 2)
        targets = self._is_example.astype(int)
        scores = self._scores(self.design.fit(targets, weights))
        cut = float(np.quantile(scores[self._is_stranger], 1 - SUSPECT_SHARE))
        return self.design.fit(targets, weights * ~(self._is_stranger & (scores > max(cut, 0.3))))

    def _scores(self, weights: Floats) -> Floats:
        return softmax(self.design.vectors @ weights.T)[:, 1]


def _plan(label: Label, appearance: bool) -> HeadPlan:
    objects = (label.object,) if label.object else ()
    if not appearance:
        on_its_own = {group: 2 * spread for group, spread in GEOMETRY.items()}
        return HeadPlan((label.verb,), on_its_own, objects)
    own = (
        label.verb,
        *(f"{label.verb} {joint} {name}" for name in objects for joint in ("a", "with a")),
    )
    others = tuple(
        text
        for text in negative_captions()
        if not text.startswith(label.verb)
        and max(caption(text) @ caption(mine) for mine in own) < SAME_MEANING
    )
    return HeadPlan((label.verb,), GEOMETRY | APPEARANCE, objects, captions=(others, own))
