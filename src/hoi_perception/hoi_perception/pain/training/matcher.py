"""Equations 13 and 14: the Hungarian match of true quintuples to queries."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from hoi_perception.pain.model.heads import Quintuples
from hoi_perception.pain.training.samples import Targets

CLASS_BETA, BOX_BETA = 2, 1
HUMAN_ALPHA, OBJECT_ALPHA, VERB_ALPHA = 1, 1, 2
L1_WEIGHT = 5
GIOU_WEIGHT = 2


class Matches(NamedTuple):
    """Parallel indices, over all layers and images."""

    layers: Tensor
    images: Tensor
    queries: Tensor
    targets: Tensor


def matching_costs(found: Quintuples, targets: Targets, verbs_exclude: bool) -> Tensor:
    """Equation 13 for every query and target, (L, B, N, M). Each sum is a weighted mean."""
    humans = found.human_logits.softmax(-1)[..., :1]
    wanted_objects = targets.objects[None, :, None].expand(*humans.shape[:3], -1)
    objects = found.object_logits.softmax(-1).gather(-1, wanted_objects)
    logits = found.verb_logits
    verbs = logits.softmax(-1)[..., :-1] if verbs_exclude else logits.sigmoid()
    verbs = verbs @ (targets.verbs / targets.verbs.sum(-1, keepdim=True).clamp(min=1)).mT
    classes = HUMAN_ALPHA * humans + OBJECT_ALPHA * objects + VERB_ALPHA * verbs
    human_boxes, object_boxes = (
        torch.add(*box_terms(boxes[..., None, :], wanted[:, None]))
        for boxes, wanted in zip(found[3:], targets[:2], strict=True)
    )
    boxes = (human_boxes + object_boxes * targets.has_object[:, None]) / 2
    return BOX_BETA * boxes - CLASS_BETA * classes / (HUMAN_ALPHA + OBJECT_ALPHA + VERB_ALPHA)


@torch.no_grad()
def match(found: Quintuples, targets: Targets, verbs_exclude: bool) -> Matches:
    """Minimises equation 14 for each layer and image. Targets beyond N stay unmatched."""
    # An overflow in half precision must reach the gradient scaler, which then skips the step.
    costs = matching_costs(found, targets, verbs_exclude).nan_to_num(0, 0, 0).cpu().numpy()
    counts = targets.is_real.sum(-1).tolist()
    columns = []
    for layer, image in np.ndindex(costs.shape[:2]):  # The solver takes one matrix at a time.
        pairs = linear_sum_assignment(costs[layer, image, :, : counts[image]])
        columns.append(np.broadcast_arrays(layer, image, *pairs))
    return Matches(*torch.from_numpy(np.hstack(columns)).to(targets.objects.device))


def box_terms(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """The weighted L1 distance and 1 - GIoU of centre-and-size boxes, which broadcast."""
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
