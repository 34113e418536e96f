"""Metrics on plain arrays. A metric with no examples is NaN."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hoi_perception.util.arrays import Bools, Floats, Ints

RESAMPLES = 1000
MIN_UNITS = 5
"""The bootstrap needs at least this many photos or recordings."""


class Ranking:
    """One class's samples, by falling score. A NaN score is a missed person, who is never found."""

    def __init__(self, truth: Bools, scores: Floats) -> None:
        self._truth = truth
        self._order = np.argsort(-scores)[: np.count_nonzero(~np.isnan(scores))]
        self._ends_of_ties = np.flatnonzero(np.diff(scores[self._order], append=-np.inf))

    def average_precision(self, weights: Floats | None = None) -> float:
        """The precision at each positive sample, averaged. Equal scores are found together."""
        weights = np.ones(len(self._truth)) if weights is None else weights
        positives = weights * self._truth
        right = positives[self._order].cumsum()[self._ends_of_ties]
        taken = weights[self._order].cumsum()[self._ends_of_ties]
        area = np.diff(right, prepend=0) @ (right / np.maximum(taken, 1e-12))
        return ratio(area, positives.sum())


def average_precision(truth: Bools, scores: Floats) -> float:
    return Ranking(truth, scores).average_precision()


@dataclass(frozen=True, slots=True)
class Counts:
    labelled: float
    reported: float
    right: float

    @property
    def precision(self) -> float:
        return ratio(self.right, self.reported)

    @property
    def recall(self) -> float:
        return ratio(self.right, self.labelled)

    @property
    def f1(self) -> float:
        return ratio(2 * self.right, self.labelled + self.reported)


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def mean_of_defined(values: list[float]) -> float:
    return ratio(np.nansum(values), int(np.count_nonzero(~np.isnan(values))))


def bootstrap(measure: Callable[[Floats], list[float]], units: Ints) -> Floats:
    """(measures, 2): the 95% interval of what `measure` computes from a weight for each sample.

    Samples of one unit are drawn together: the frames of a recording are not independent.
    """
    names, unit_of_sample = np.unique(units, return_inverse=True)
    count = len(names)
    if count < MIN_UNITS:
        return np.full((len(measure(np.ones(len(units)))), 2), np.nan)
    random = np.random.default_rng(0)
    draws = (random.multinomial(count, np.full(count, 1 / count)) for _ in range(RESAMPLES))
    results = np.array([measure(draw.astype(float)[unit_of_sample]) for draw in draws])
    defined = (column[~np.isnan(column)] for column in results.T)
    return np.array([np.percentile(c, [2.5, 97.5]) if len(c) else [np.nan] * 2 for c in defined])
