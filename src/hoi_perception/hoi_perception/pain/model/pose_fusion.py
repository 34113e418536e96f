"""Sections 3.2 and 3.3.1: the pose embedding P joins the image's tokens."""

import torch
from torch import Tensor, nn

from hoi_perception.networks.detr import WIDTH
from hoi_perception.pain.model.blocks import silenced
from hoi_perception.pain.model.tokens import Tokens, position_code


class PoseFusion(nn.Module):
    """Takes the (B, T, 4) cells, and everyone's joints in a row: (B, P x J, 256 and 3)."""

    def __init__(self, merge: str) -> None:
        super().__init__()
        self.merge = _appended if merge == "append" else _added
        self.projection = silenced(nn.Linear(WIDTH, WIDTH))

    def forward(self, image: Tokens, cells: Tensor, pose: Tensor, joints: Tensor) -> Tokens:
        return self.merge(image, cells, self.projection(pose).float(), joints)


def _appended(image: Tokens, cells: Tensor, pose: Tensor, joints: Tensor) -> Tokens:
    """One more token for each joint, with the position code of its place in the picture."""
    extra = Tokens(pose, position_code(joints[..., :2], cells), joints[..., 2])
    return Tokens(*(torch.cat(both, dim=1) for both in zip(image, extra, strict=True)))


def _added(image: Tokens, cells: Tensor, pose: Tensor, joints: Tensor) -> Tokens:
    """Each joint is spread over the four cells round it, so a crowd costs no more tokens."""
    apart = (cells[:, :, None, :2] - joints[:, None, :, :2]).abs() / cells[:, :1, None, 2:]
    near = (1 - apart).relu()
    weights = near[..., 0] * near[..., 1] * joints[:, None, :, 2]
    # A face puts eleven joints into one cell, which must not drown that cell's picture.
    weights = weights / weights.sum(-1, keepdim=True).clamp(min=1)
    return image._replace(features=image.features + weights @ pose)
