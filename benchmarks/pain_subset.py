"""Scores predictions on a part of V-COCO beside a baseline, with intervals for the differences.

The baseline pairs every person and object that DETR finds, and weighs each verb by how often
the training images have it with that kind of object.

./hoi exec python benchmarks/pain_subset.py ANNOTATIONS IMAGES PREDICTIONS...
"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np

from hoi_perception.learning.evaluation.metrics import bootstrap
from hoi_perception.pain.data.dataset import OBJECT_OF_CATEGORY, Dataset, Triplets
from hoi_perception.pain.data.detections import Sighting, sighting
from hoi_perception.pain.data.reading import read_dataset
from hoi_perception.pain.predicting import best_distinct
from hoi_perception.pain.scoring.benchmarks import Scores
from hoi_perception.pain.scoring.report import read_predictions
from hoi_perception.pain.settings import DataSettings
from hoi_perception.util.arrays import Floats


def verb_frequencies(training: Dataset) -> Floats:
    """(objects, verbs): each object's rows sum to 1, or to 0 if it was never used."""
    counts = np.zeros((len(training.objects), len(training.verbs)))
    np.add.at(counts, (training.triplets.objects, training.triplets.verbs), 1)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def paired(seen: Sighting, frequencies: Floats) -> Triplets:
    """Another person can be the object too."""
    kinds = [
        OBJECT_OF_CATEGORY[each] for each in (*[1] * len(seen.people_xyxy), *seen.object_categories)
    ]
    xyxy = np.vstack([seen.people_xyxy, seen.objects_xyxy])
    scores = np.concatenate([seen.people_scores, seen.object_scores])
    pairs = np.outer(seen.people_scores, scores) * (1 - np.eye(len(seen.people_xyxy), len(xyxy)))
    products = pairs[..., None] * frequencies[kinds]
    humans, objects, verbs = np.nonzero(products)
    columns = verbs, np.array(kinds, int)[objects], products[humans, objects, verbs]
    return best_distinct(Triplets(0 * verbs, *columns, xyxy[humans], xyxy[objects]))


def main(annotations: Path, images: Path, *files: Path) -> None:
    training, test = (
        read_dataset(annotations, DataSettings(split=s)) for s in ("train,val", "test")
    )
    frequencies = verb_frequencies(training)
    baseline = Triplets.joined(
        [paired(sighting(images / name), frequencies) for name in test.names]
    )
    scores = {str(file): Scores(test, read_predictions(file, test)) for file in files}
    scores["baseline"] = Scores(test, baseline)

    def measure(weights: Floats) -> list[float]:
        each = [scored.metrics(weights)["scenario_1"] for scored in scores.values()]
        return [*each, *(first - second for first, second in combinations(each, 2))]

    names = [*scores, *(f"{first} minus {second}" for first, second in combinations(scores, 2))]
    indices = np.arange(len(test.names))
    metrics = zip(names, measure(np.ones(len(indices))), bootstrap(measure, indices), strict=True)
    for name, value, (low, high) in metrics:
        print(f"{value:5.1f} ({low:.1f} to {high:.1f})  {name}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
