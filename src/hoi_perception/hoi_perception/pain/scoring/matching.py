"""What the benchmarks' rules share, over all pictures at once."""

import numpy as np

from hoi_perception.pain.data.dataset import Triplets
from hoi_perception.util.arrays import Bools, Floats, Ints

LEAST_IOU = 0.5


def by_falling_score(predictions: Triplets) -> Triplets:
    """Without those that have no score. Equal scores keep the order of their pictures."""
    order = np.lexsort((predictions.pictures, -predictions.scores))
    return predictions[order[: np.count_nonzero(~np.isnan(predictions.scores))]]


def capped(predictions: Triplets, most: int) -> Triplets:
    """The best of each picture."""
    order = np.lexsort((-predictions.scores, predictions.pictures))
    pictures = predictions.pictures[order]
    return predictions[order[np.arange(len(order)) - np.searchsorted(pictures, pictures) < most]]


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


def first_claims(count: int, predictions: Ints, truths: Ints) -> Bools:
    """Which of `count` ranked predictions are right: of those that fit one truth, the first."""
    is_right = np.zeros(count, bool)
    is_right[predictions[np.unique(truths, return_index=True)[1]]] = True
    return is_right
