"""Average precision for each class, from predictions that have been judged."""

from collections.abc import Callable

import numpy as np

from hoi_perception.util.arrays import Bools, Floats, Ints

Area = Callable[[Floats, Floats, float], float]
"""Takes the count of right predictions so far, the precision's envelope, and the truths' count."""


def all_points(right: Floats, envelope: Floats, truths: float) -> float:
    return float(np.diff(right, prepend=0) @ envelope / truths)


def eleven_points(right: Floats, envelope: Floats, truths: float) -> float:
    # In whole numbers, because 3 * 0.1 is a little more than a recall of 3 in 10.
    reached = np.searchsorted(10 * right, np.arange(11) * truths)
    return float(np.append(envelope, 0)[reached].mean())


class Judged:
    """Predictions by falling score, and the truths, each as classes and pictures."""

    def __init__(
        self, predictions: tuple[Ints, Ints], is_right: Bools, truths: tuple[Ints, Ints], area: Area
    ) -> None:
        self.classes, self._truth_classes = np.unique(truths[0], return_inverse=True)
        """Those that have a truth. No others are scored."""
        order = np.argsort(predictions[0], kind="stable")
        self._spans = np.searchsorted(predictions[0][order], [self.classes, self.classes + 1]).T
        self._pictures, self._is_right = predictions[1][order], is_right[order]
        self._truth_pictures, self._area = truths[1], area

    def average_precisions(self, weights: Floats) -> Floats:
        """In percent, with each picture counted `weights` times. NaN for a class with no truth."""
        truths = np.bincount(self._truth_classes, weights[self._truth_pictures])
        counted = weights[self._pictures]
        results = np.full(len(self.classes), np.nan)
        for index in np.flatnonzero(truths):
            span = slice(*self._spans[index])
            right = (counted[span] * self._is_right[span]).cumsum()
            precision = right / np.maximum(counted[span].cumsum(), 1)
            envelope = np.maximum.accumulate(precision[::-1])[::-1]
            results[index] = 100 * self._area(right, envelope, truths[index])
        return results
