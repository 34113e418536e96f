"""What attention looks at: features, the sine code of where they lie, and which are padding."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from hoi_perception.networks.detr.graph import WIDTH

UNSEEN = -1e4
"""Added to a logit that must get no weight. Unlike -inf, it leaves no NaN where all are hidden."""


class Tokens(NamedTuple):
    features: Tensor
    """(B, tokens, 256)"""
    positions: Tensor
    """(B, tokens, 256)"""
    shown: Tensor
    """(B, tokens): 1, or 0 for padding and hidden joints."""


def position_code(xy: Tensor, cells: Tensor) -> Tensor:
    """(B, tokens, 2) fractions of the picture give (B, tokens, 256).

    DETR codes a cell by its lower right corner, so every point is moved by half a cell.
    """
    corners = (xy + cells[:, :1, 2:] / 2).flip(-1)
    wavelengths = 10000 ** (torch.arange(WIDTH // 4, device=xy.device) / (WIDTH // 4))
    angles = corners[..., None] * (2 * math.pi / wavelengths)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(2)


def image_tokens(features: Tensor, cells: Tensor) -> Tokens:
    """`cells` is (B, T, 4) centres and sizes, all 0 for padding."""
    shown = (cells[..., 2] > 0).float()
    return Tokens(features.float(), position_code(cells[..., :2], cells), shown)
