"""V-COCO's role AP (Gupta and Malik, 2015): a class is an action with a role."""

import numpy as np

from hoi_perception.pain.data.dataset import Dataset, Triplets
from hoi_perception.pain.scoring import matching
from hoi_perception.pain.scoring.precision import Judged, all_points
from hoi_perception.util.arrays import Bools, Floats, Ints

POINT = "point_instr"


def judge_roles(dataset: Dataset, ranked: Triplets) -> tuple[Judged, Judged]:
    """Scenarios 1 and 2. Where the true object has no box, only the first demands none."""
    has_role = np.array([verb.endswith(("_obj", "_instr")) for verb in dataset.verbs])
    truth, people = dataset.triplets[has_role[dataset.triplets.verbs]], dataset.people()

    def nearest_people(triplets: Triplets) -> tuple[Ints, Floats]:
        """By the person's box alone. -1 in a picture with nobody."""
        rows, persons = matching.equal_keys(triplets.pictures, people.pictures)
        overlaps = matching.pixel_iou(triplets.human_xyxy[rows], people.xyxy[persons])
        best = matching.best_of_each(rows, overlaps)
        nearest, overlap = np.full(len(triplets), -1), np.zeros(len(triplets))
        nearest[rows[best]], overlap[rows[best]] = persons[best], overlaps[best]
        return nearest, overlap

    persons, overlaps = nearest_people(ranked)
    counts = (persons < 0) | people.is_labelled[persons]
    verbs = len(dataset.verbs)
    guess, true = matching.equal_keys(
        persons * verbs + ranked.verbs, nearest_people(truth)[0] * verbs + truth.verbs
    )
    guessed_xyxy, true_xyxy = ranked.object_xyxy[guess], truth.object_xyxy[true]
    role_fits = matching.pixel_iou(guessed_xyxy, true_xyxy) >= matching.LEAST_IOU
    is_unseen = np.isnan(true_xyxy[:, 0])
    says_unseen = np.isnan(guessed_xyxy).all(axis=1) | (guessed_xyxy == 0).all(axis=1)

    def judged(role_passes: Bools) -> Judged:
        fits = role_passes & (overlaps[guess] >= matching.LEAST_IOU)
        is_right = matching.first_claims(len(ranked), guess[fits], true[fits])
        predictions = ranked.verbs[counts], ranked.pictures[counts]
        return Judged(predictions, is_right[counts], (truth.verbs, truth.pictures), all_points)

    return judged(role_fits | (is_unseen & says_unseen)), judged(role_fits | is_unseen)
