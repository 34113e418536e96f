"""Annotated images as batches. A sample depends only on its index and seed, so runs repeat."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from hoi_perception.geometry import boxes
from hoi_perception.networks import assets
from hoi_perception.networks.pain.card import Card
from hoi_perception.networks.pain.runner import cells_of, scaled_joints, scaled_pixels
from hoi_perception.pain.data.dataset import ABSENT, Dataset
from hoi_perception.pain.data.detections import keypoints_for
from hoi_perception.pain.data.images import cache_file, image_sizes
from hoi_perception.pain.model.backbone import Trunk
from hoi_perception.pain.model.checkpoint import read_tensors, write_tensors
from hoi_perception.pain.training.augmentation import Scene, varied
from hoi_perception.pain.training.machine import Machine
from hoi_perception.sources.photos import read_photo
from hoi_perception.util.arrays import Floats

Key = tuple[int, int | None]
"""An image, and the seed of its augmentation or None."""


class Targets(NamedTuple):
    """(B, M, ...): the M quintuples to find, padded with zeros. A sample's have no B."""

    human_boxes: Tensor
    object_boxes: Tensor
    """All 0 for an absent object."""
    objects: Tensor
    verbs: Tensor
    """1 for each verb of the pair: exactly one under a softmax."""

    @property
    def is_real(self) -> Tensor:
        return self.human_boxes[..., 2] > 0

    @property
    def has_object(self) -> Tensor:
        return self.object_boxes[..., 2] > 0


class Batch(NamedTuple):
    images: Tensor
    cells: Tensor
    joints: Tensor
    targets: Targets

    def to(self, device: torch.device) -> "Batch":
        moved = [part.to(device, non_blocking=True) for part in (*self[:3], *self.targets)]
        return Batch(moved[0], moved[1], moved[2], Targets(*moved[3:]))


def collate(samples: Sequence[Batch]) -> Batch:
    images, cells, joints, targets = zip(*samples, strict=True)
    return Batch(
        _padded(images),
        _padded(cells).flatten(1, -2),
        _padded(joints),
        Targets(*(pad_sequence(part, batch_first=True) for part in zip(*targets, strict=True))),
    )


def _padded(tensors: Sequence[Tensor]) -> Tensor:
    """Zeros to the right and below. Plain copies, since `pad_sequence` pads one axis only."""
    shape = torch.tensor([tensor.shape for tensor in tensors]).amax(0).tolist()
    batch = tensors[0].new_zeros(len(tensors), *shape)
    for slot, tensor in zip(batch, tensors, strict=True):
        slot[: tensor.shape[0], : tensor.shape[1]] = tensor
    return batch


class TrunkCache:
    """The frozen ResNet's features of each image and its mirror image, kept on disk."""

    def __init__(self, short_side_px: int, machine: Machine) -> None:
        self._short_side_px, self._machine = short_side_px, machine

    @torch.no_grad()
    def fill(self, photo: Path, is_mirrored: bool, trunk: Trunk) -> None:
        if (file := self._file(photo, is_mirrored)).exists():
            return
        image = read_photo(photo)[:, :: -1 if is_mirrored else 1]
        pixels = scaled_pixels(image, self._short_side_px)
        with self._machine.autocast():
            features = trunk(torch.from_numpy(pixels)[None].to(self._machine.device))[0]
        cells = torch.from_numpy(cells_of(pixels)).flatten(0, 1)
        write_tensors(file, {"features": features.half(), "cells": cells}, {})

    def read(self, photo: Path, is_mirrored: bool) -> tuple[Tensor, Tensor]:
        """(T, 256) features and their (T, 4) cells."""
        tensors, _ = read_tensors(self._file(photo, is_mirrored))
        return tensors["features"], tensors["cells"]

    def _file(self, photo: Path, is_mirrored: bool) -> Path:
        recipe = f"{assets.DETR.sha256} {self._short_side_px} {is_mirrored} {self._machine.dtype}"
        return cache_file(photo, "trunk", recipe)


class Samples:
    def __init__(
        self,
        dataset: Dataset,
        images: Path,
        openpose: Path | None,
        card: Card,
        cache: TrunkCache | None,
    ) -> None:
        self.dataset = dataset
        self.files = [images / name for name in dataset.names]
        self.sizes = image_sizes(dataset, self.files)
        self._openpose, self._card, self._cache = openpose, card, cache

    def prepare(self, index: int, with_mirror: bool, trunk: Trunk) -> None:
        """Computes whatever of an image is not cached yet."""
        self._keypoints(index)
        if self._cache:
            for is_mirrored in {False, with_mirror}:
                self._cache.fill(self.files[index], is_mirrored, trunk)

    def _keypoints(self, index: int) -> Floats:
        return keypoints_for(self.files[index], self._card, self._openpose)

    def __getitem__(self, key: Key) -> Batch:
        index, seed = key
        triplets = self.dataset.triplets[self.dataset.triplets.images == index]
        scene = Scene(self.sizes[index], triplets, self._keypoints(index)).cropped(
            0, 0, self.sizes[index]
        )
        random = np.random.default_rng(seed)
        is_mirrored = seed is not None and random.random() < 0.5
        if is_mirrored:
            scene = scene.mirrored()
        if self._cache:
            images, cells = self._cache.read(self.files[index], is_mirrored)
        else:
            image, scale = read_photo(self.files[index])[:, :: -1 if is_mirrored else 1], 1.0
            if seed is not None:
                image, scene, scale = varied(image, scene, random)
            pixels = scaled_pixels(image, round(scale * self._card.architecture.short_side))
            images, cells = torch.from_numpy(pixels), torch.from_numpy(cells_of(pixels))
        joints = torch.from_numpy(scaled_joints(scene.keypoints, scene.size))
        return Batch(images, cells, joints, targets_of(scene, self._card))


def targets_of(scene: Scene, card: Card) -> Targets:
    """One for each triplet under a softmax. Under a sigmoid, one for each pair, with its verbs."""
    triplets = scene.triplets
    objects = np.where(triplets.objects == ABSENT, card.absent, triplets.objects)
    human, target = (
        np.nan_to_num(np.hstack([boxes.centres(xyxy), boxes.sizes(xyxy)]) / (scene.size * 2))
        for xyxy in scene.boxes()
    )
    apart = triplets.verbs * (card.architecture.verb_output == "softmax")
    rows = np.column_stack([human, target, objects, apart])
    rows, row_of_triplet = np.unique(rows, axis=0, return_inverse=True)
    verbs = np.zeros((len(rows), len(card.verbs)))
    verbs[row_of_triplet.ravel(), triplets.verbs] = 1
    table: Tensor = torch.from_numpy(rows).float()
    return Targets(table[:, :4], table[:, 4:8], table[:, 8].long(), torch.from_numpy(verbs).float())
