"""Which images each step sees. All of it follows from the seed, so none of it is saved."""

import math

import numpy as np

from hoi_perception.pain.data.dataset import Dataset
from hoi_perception.pain.settings import Recipe
from hoi_perception.pain.training.machine import Machine
from hoi_perception.pain.training.samples import Key
from hoi_perception.util.arrays import Ints


def split_off(dataset: Dataset, recipe: Recipe) -> tuple[Ints, Ints]:
    """The images to train on and those held out: the same ones whatever the seed."""
    order = np.random.default_rng(0).permutation(len(dataset.names))
    count = round(recipe.held_out * len(order))
    if not np.isin(dataset.triplets.images, order[:count]).any():
        count = 0  # They have no triplets to score.
    return np.sort(order[count:]), np.sort(order[:count])


class Schedule:
    def __init__(self, dataset: Dataset, images: Ints, recipe: Recipe, machine: Machine) -> None:
        has_triplets = np.isin(images, dataset.triplets.images)
        self._full, self._empty = images[has_triplets], images[~has_triplets]
        self._recipe, self._machine = recipe, machine
        self._empty_count = round(recipe.empty_share * len(self._empty))
        per_step = recipe.batch * machine.processes
        self.steps = math.ceil((len(self._full) + self._empty_count) / per_step)
        """In an epoch. The last is filled up with the first images."""

    def batches(self, epoch: int) -> list[list[Key]]:
        """This process's share of an epoch."""
        recipe, machine = self._recipe, self._machine
        random = np.random.default_rng([recipe.seed, epoch])
        empty = random.choice(self._empty, self._empty_count, replace=False)
        order = random.permutation(np.concatenate([self._full, empty]))
        images = np.resize(order, (self.steps, machine.processes, recipe.batch))
        keys = np.stack([images, random.integers(2**32, size=images.shape)], axis=-1)
        return [
            [(image, seed if recipe.augment else None) for image, seed in batch]
            for batch in keys[:, machine.rank].tolist()
        ]

    def dropout_seed(self, step: int) -> int:
        random = np.random.default_rng([self._recipe.seed, step, self._machine.rank])
        return int(random.integers(2**63))
