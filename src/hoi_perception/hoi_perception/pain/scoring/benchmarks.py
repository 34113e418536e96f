"""The rules of HICO-DET (Chao and others, 2018) and V-COCO (Gupta and Malik, 2015)."""

import numpy as np

from hoi_perception.learning.evaluation.metrics import bootstrap, mean_of_defined
from hoi_perception.pain.data.dataset import ABSENT, Dataset, Triplets
from hoi_perception.pain.scoring import matching
from hoi_perception.pain.scoring.matching import (
    MatchedPredictions,
    all_points,
    by_falling_score,
    eleven_points,
)
from hoi_perception.util.arrays import Bools, Floats, Ints

RARE_UNDER = 10
POINT = "point_instr"


def judge_pairs(
    dataset: Dataset, ranked: Triplets
) -> tuple[MatchedPredictions, MatchedPredictions]:
    """HICO-DET's default and known-object settings. A class is a verb with an object."""
    truth = dataset.triplets
    classes, truth_classes = dataset.classes(ranked), dataset.classes(truth)
    images = len(dataset.names)
    guess, true = matching.equal_keys(
        classes * images + ranked.images, truth_classes * images + truth.images
    )
    humans = matching.pixel_iou(ranked.human_xyxy[guess], truth.human_xyxy[true])
    objects = matching.pixel_iou(ranked.object_xyxy[guess], truth.object_xyxy[true])
    overlaps = np.where(truth.objects[true] == ABSENT, humans, np.minimum(humans, objects))
    best = matching.best_of_each(guess, overlaps)
    fits = best[overlaps[best] >= matching.MIN_IOU]
    is_right = matching.first_matches(len(ranked), guess[fits], true[fits])

    def judged(kept: Bools | slice) -> MatchedPredictions:
        predictions = classes[kept], ranked.images[kept]
        return MatchedPredictions(
            predictions, is_right[kept], (truth_classes, truth.images), eleven_points
        )

    holds = np.zeros((images, len(dataset.objects) + 1), bool)
    holds[truth.images, truth.objects] = True
    return judged(slice(None)), judged(holds[ranked.images, ranked.objects])


def judge_roles(
    dataset: Dataset, ranked: Triplets
) -> tuple[MatchedPredictions, MatchedPredictions]:
    """V-COCO's scenarios 1 and 2. If the true object has no box, only the first demands none."""
    has_role = np.array([verb.endswith(("_obj", "_instr")) for verb in dataset.verbs])
    truth, people = dataset.triplets[has_role[dataset.triplets.verbs]], dataset.people()

    def nearest_people(triplets: Triplets) -> tuple[Ints, Floats]:
        """By the person's box alone. -1 in an image with nobody."""
        rows, persons = matching.equal_keys(triplets.images, people.images)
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
    role_fits = matching.pixel_iou(guessed_xyxy, true_xyxy) >= matching.MIN_IOU
    is_unseen = np.isnan(true_xyxy[:, 0])
    says_unseen = np.isnan(guessed_xyxy).all(axis=1) | (guessed_xyxy == 0).all(axis=1)

    def judged(role_passes: Bools) -> MatchedPredictions:
        fits = role_passes & (overlaps[guess] >= matching.MIN_IOU)
        is_right = matching.first_matches(len(ranked), guess[fits], true[fits])
        predictions = ranked.verbs[counts], ranked.images[counts]
        return MatchedPredictions(
            predictions, is_right[counts], (truth.verbs, truth.images), all_points
        )

    return judged(role_fits | (is_unseen & says_unseen)), judged(role_fits | is_unseen)


class Scores:
    def __init__(self, dataset: Dataset, predictions: Triplets) -> None:
        self._images = len(dataset.names)
        self._means: dict[MatchedPredictions, dict[str, Bools]] = {}
        ranked = by_falling_score(predictions)
        if dataset.benchmark == "v-coco":
            for scenario, judged in enumerate(judge_roles(dataset, ranked), start=1):
                self._means[judged] = {
                    f"scenario_{scenario}": judged.classes >= 0,
                    f"scenario_{scenario}_without_point": judged.classes
                    != dataset.verbs.index(POINT),
                }
            return
        for prefix, judged in zip(("", "known_object_"), judge_pairs(dataset, ranked), strict=True):
            self._means[judged] = {f"{prefix}full": judged.classes >= 0}
            if dataset.rare is not None:
                is_rare = np.isin(judged.classes, dataset.rare)
                self._means[judged] |= {f"{prefix}rare": is_rare, f"{prefix}non_rare": ~is_rare}

    def class_counts(self) -> dict[str, int]:
        return {name: int(of.sum()) for means in self._means.values() for name, of in means.items()}

    def metrics(self, weights: Floats | None = None) -> dict[str, float]:
        """In percent, the main metric first. `weights` counts each image that many times."""
        weights = np.ones(self._images) if weights is None else weights
        metrics: dict[str, float] = {}
        for judged, means in self._means.items():
            each = judged.average_precisions(weights)
            metrics |= {name: mean_of_defined(each[of].tolist()) for name, of in means.items()}
        return metrics

    def intervals(self) -> dict[str, list[float]]:
        """95% intervals, by bootstrap over the images."""
        bounds = bootstrap(lambda drawn: [*self.metrics(drawn).values()], np.arange(self._images))
        return dict(zip(self.class_counts(), bounds.tolist(), strict=True))
