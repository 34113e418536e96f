"""HICO-DET's rules (Chao and others, 2018): a class is a verb with an object."""

import numpy as np

from hoi_perception.pain.data.dataset import ABSENT, Dataset, Triplets
from hoi_perception.pain.scoring import matching
from hoi_perception.pain.scoring.precision import Judged, eleven_points
from hoi_perception.util.arrays import Bools

RARE_UNDER = 10


def judge_pairs(dataset: Dataset, ranked: Triplets) -> tuple[Judged, Judged]:
    """The default setting, and the known-object one."""
    truth = dataset.triplets
    classes, truth_classes = dataset.classes(ranked), dataset.classes(truth)
    pictures = len(dataset.names)
    guess, true = matching.equal_keys(
        classes * pictures + ranked.pictures, truth_classes * pictures + truth.pictures
    )
    humans = matching.pixel_iou(ranked.human_xyxy[guess], truth.human_xyxy[true])
    objects = matching.pixel_iou(ranked.object_xyxy[guess], truth.object_xyxy[true])
    overlaps = np.where(truth.objects[true] == ABSENT, humans, np.minimum(humans, objects))
    best = matching.best_of_each(guess, overlaps)
    fits = best[overlaps[best] >= matching.LEAST_IOU]
    is_right = matching.first_claims(len(ranked), guess[fits], true[fits])

    def judged(kept: Bools | slice) -> Judged:
        predictions = classes[kept], ranked.pictures[kept]
        return Judged(predictions, is_right[kept], (truth_classes, truth.pictures), eleven_points)

    holds = np.zeros((pictures, len(dataset.objects) + 1), bool)
    holds[truth.pictures, truth.objects] = True
    return judged(slice(None)), judged(holds[ranked.pictures, ranked.objects])
