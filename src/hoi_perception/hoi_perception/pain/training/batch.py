"""Samples padded to one size, so that a step needs no loop over them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence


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
    pictures: Tensor
    cells: Tensor
    joints: Tensor
    targets: Targets

    def to(self, device: torch.device) -> "Batch":
        moved = [part.to(device, non_blocking=True) for part in (*self[:3], *self.targets)]
        return Batch(moved[0], moved[1], moved[2], Targets(*moved[3:]))


def collate(samples: Sequence[Batch]) -> Batch:
    pictures, cells, joints, targets = zip(*samples, strict=True)
    return Batch(
        _padded(pictures),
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
