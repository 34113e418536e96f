"""From the network's five outputs to a picture's ranked triplets."""

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.networks.pain.card import Card
from hoi_perception.networks.pain.runner import Outputs, in_pixels
from hoi_perception.pain.data.dataset import ABSENT, Triplets
from hoi_perception.util.arrays import Bools, Ints

MOST_TRIPLETS = 100
CANDIDATES = 400
REPEAT_IOU = 0.5


def decode(outputs: Outputs, card: Card, size: tuple[int, int]) -> Triplets:
    """A score is human x object x verb, with the likeliest object that the verb is known with."""
    objects = outputs.objects[:, None] * card.possible()  # (N, verbs, objects + absent)
    scores = outputs.humans[:, None] * objects.max(axis=2) * outputs.verbs
    queries, verbs = np.nonzero(scores)
    kinds = objects.argmax(axis=2)[queries, verbs]
    is_absent = kinds == card.absent
    triplets = Triplets(
        np.zeros_like(queries),
        verbs,
        np.where(is_absent, ABSENT, kinds),
        scores[queries, verbs],
        in_pixels(outputs.human_boxes, size)[queries],
        np.where(is_absent[:, None], np.nan, in_pixels(outputs.object_boxes, size)[queries]),
    )
    return best_distinct(triplets)


def best_distinct(triplets: Triplets) -> Triplets:
    """Best first, without those that repeat a better one's verb, object and both boxes."""
    ranked = triplets[np.argsort(-triplets.scores, kind="stable")[:CANDIDATES]]
    repeats = _equal(ranked.verbs) & _equal(ranked.objects)
    for xyxy in (ranked.human_xyxy, ranked.object_xyxy):
        repeats &= ~(boxes.iou(xyxy, xyxy) <= REPEAT_IOU)  # Two absent objects are the same.
    is_kept = np.ones(len(ranked), bool)
    for index in range(len(ranked)):
        if is_kept[index]:
            is_kept[index + 1 :] &= ~repeats[index, index + 1 :]
    return ranked[np.flatnonzero(is_kept)[:MOST_TRIPLETS]]


def _equal(values: Ints) -> Bools:
    return np.asarray(values[:, None] == values)
