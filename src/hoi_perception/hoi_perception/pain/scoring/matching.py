"""What the benchmarks share: matching predictions to ground truth, and average precision."""

from collections.abc import Callable

import numpy as np

from hoi_perception.pain.data.dataset import Triplets
from hoi_perception.util.arrays import Bools, Floats, Ints

MIN_IOU = 0.5
Area = Callable[[Floats, Floats, float], float]
"""Takes the count of right predictions so far, the precision's envelope, and the truths' count."""


def by_falling_score(predictions: Triplets) -> Triplets:
    """Without those that have no score. Equal scores keep the order of their images."""
    order = np.lexsort((predictions.images, -predictions.scores))
    return predictions[order[: np.count_nonzero(~np.isnan(predictions.scores))]]


def capped(predictions: Triplets, most: int) -> Triplets:
    """The best of each image."""
    order = np.lexsort((-predictions.scores, predictions.images))
    images = predictions.images[order]
    return predictions[order[np.arange(len(order)) - np.searchsorted(images, images) < most]]


def pixel_iou(first: Floats, second: Floats) -> Floats:
    """Row by row, counting the last row and column of pixels as inside. 0 for a missing box."""

    def area(low: Floats, high: Floats) -> Floats:
        size = np.maximum(high - low + 1, 0)
        return size[:, 0] * size[:, 1]

    shared = area(np.maximum(first[:, :2], second[:, :2]), np.minimum(first[:, 2:], second[:, 2:]))
    union = area(first[:, :2], first[:, 2:]) + area(second[:, :2], second[:, 2:]) - shared
    return np.nan_to_num(shared / np.maximum(union, 1e-12))


def equal_keys(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Every pair of indices with `left[i] == right[j]`, in the order of i and then j."""
    order = np.argsort(right, kind="stable")
    starts, ends = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    counts = ends - starts
    offsets = np.repeat(starts - (counts.cumsum() - counts), counts)
    return np.repeat(np.arange(len(left)), counts), order[np.arange(counts.sum()) + offsets]


def best_of_each(groups: Ints, values: Floats) -> Ints:
    """The index of each group's highest value; the first, if several are as high."""
    order = np.lexsort((-values, groups))
    return order[np.diff(groups[order], prepend=-1) > 0]


def first_matches(count: int, predictions: Ints, truths: Ints) -> Bools:
    """Which of `count` ranked predictions are right: of those that fit one truth, the first."""
    is_right = np.zeros(count, bool)
    is_right[predictions[np.unique(truths, return_index=True)[1]]] = True
    return is_right


def all_points(right: Floats, envelope: Floats, truths: float) -> float:
    return float(np.diff(right, prepend=0) @ envelope / truths)


def eleven_points(right: Floats, envelope: Floats, truths: float) -> float:
    # In whole numbers, because 3 * 0.1 is a little more than a recall of 3 in 10.
    reached = np.searchsorted(10 * right, np.arange(11) * truths)
    return float(np.append(envelope, 0)[reached].mean())


class MatchedPredictions:
    """Predictions by falling score, and the truths, each as classes and images."""

    def __init__(
        self, predictions: tuple[Ints, Ints], is_right: Bools, truths: tuple[Ints, Ints], area: Area
    ) -> None:
        self.classes, self._truth_classes = np.unique(truths[0], return_inverse=True)
        """The classes that have ground truth. No others are scored."""
        order = np.argsort(predictions[0], kind="stable")
        self._spans = np.searchsorted(predictions[0][order], [self.classes, self.classes + 1]).T
        self._images, self._is_right = predictions[1][order], is_right[order]
        self._truth_images, self._area = truths[1], area

    def average_precisions(self, weights: Floats) -> Floats:
        """In percent, with each image counted `weights` times. NaN for a class with no truth."""
        truths = np.bincount(self._truth_classes, weights[self._truth_images])
        counted = weights[self._images]
        results = np.full(len(self.classes), np.nan)
        for index in np.flatnonzero(truths):
            span = slice(*self._spans[index])
            right = (counted[span] * self._is_right[span]).cumsum()
            precision = right / np.maximum(counted[span].cumsum(), 1)
            envelope = np.maximum.accumulate(precision[::-1])[::-1]
            results[index] = 100 * self._area(right, envelope, truths[index])
        return results
