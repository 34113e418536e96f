"""The box terms of equation 13. Boxes are centre and size along the last axis, and broadcast."""

import torch
from torch import Tensor

L1_WEIGHT = 5
GIOU_WEIGHT = 2


def box_terms(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """The weighted L1 distance, and the weighted 1 - GIoU."""
    l1 = (first - second).abs().sum(-1)
    return L1_WEIGHT * l1, GIOU_WEIGHT * (1 - generalised_iou(first, second))


def generalised_iou(first: Tensor, second: Tensor) -> Tensor:
    lows = [box[..., :2] - box[..., 2:] / 2 for box in (first, second)]
    highs = [box[..., :2] + box[..., 2:] / 2 for box in (first, second)]
    shared = _area((torch.minimum(*highs) - torch.maximum(*lows)).relu())
    union = _area(first[..., 2:]) + _area(second[..., 2:]) - shared + 1e-9
    hull = _area(torch.maximum(*highs) - torch.minimum(*lows)) + 1e-9
    return shared / union - (hull - union) / hull


def _area(size: Tensor) -> Tensor:
    return size[..., 0] * size[..., 1]
