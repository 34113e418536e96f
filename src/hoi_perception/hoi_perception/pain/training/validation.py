"""Scores the held-out images, which choose the epoch and the reporting threshold."""

import numpy as np
import torch

from hoi_perception.geometry.turns import Turn
from hoi_perception.networks.pain.card import Card
from hoi_perception.networks.pain.runner import Outputs
from hoi_perception.pain.data.dataset import ABSENT, Dataset, Triplets
from hoi_perception.pain.model.network import Pain
from hoi_perception.pain.predicting import decode
from hoi_perception.pain.scoring.benchmarks import Scores
from hoi_perception.pain.training.machine import Machine
from hoi_perception.pain.training.samples import Samples, collate
from hoi_perception.stages.classification.pain import candidates_for, classes_in
from hoi_perception.util.arrays import Ints

Seen = list[tuple[Outputs, tuple[int, int]]]
"""Each image's outputs and size."""
BATCH = 4


def score_held_out(
    network: Pain, card: Card, samples: Samples, images: Ints, machine: Machine
) -> tuple[float, float]:
    """The benchmark's headline AP, and the best threshold."""
    outputs: list[Outputs] = []
    for group in np.array_split(images, range(BATCH, len(images), BATCH)):
        batch = collate([samples[index, None] for index in group]).to(machine.device)
        with torch.no_grad(), machine.autocast():
            parts = network.heads.probabilities(network(batch.images, batch.cells, batch.joints))
        outputs += map(Outputs, *(part.cpu().numpy() for part in parts))
    seen = list(zip(outputs, (samples.sizes[index] for index in images), strict=True))
    dataset = samples.dataset.subset(images)
    scores = Scores(dataset, Triplets.joined([decode(each, card, size) for each, size in seen]))
    return next(iter(scores.metrics().values())), _best_threshold(dataset, seen, card)


def _best_threshold(dataset: Dataset, seen: Seen, card: Card) -> float:
    """The one at which reporting each labelled person's best class gives the highest F1."""
    classes, people, truth = classes_in(card), dataset.people(), dataset.triplets
    objects = np.where(truth.objects == ABSENT, card.absent, truth.objects)
    shows = [
        np.isin(truth.verbs, c.verb_outputs) & np.isin(objects, c.object_outputs) for c in classes
    ]
    if not np.any(shows):
        return card.threshold
    answers = []
    for image, (outputs, size) in enumerate(seen):
        xyxy = people.xyxy[(people.images == image) & people.is_labelled]
        found = candidates_for(xyxy, outputs, classes, Turn(0, size))
        for box, candidates in zip(xyxy, found, strict=True):
            is_theirs = (truth.images == image) & (truth.human_xyxy == box).all(axis=1)
            does = (shows & is_theirs).any(axis=1)
            best = int(np.argmax([candidate.score for candidate in candidates]))
            answers.append((candidates[best].score, does[best], does.any()))
    scores, is_right, is_acting = np.array(sorted(answers, reverse=True)).T
    f1 = 2 * is_right.cumsum() / (np.arange(len(scores)) + 1 + is_acting.sum())
    return float(scores[f1.argmax()]) if scores[f1.argmax()] * f1.max() > 0 else card.threshold
