"""Equations 1 to 3: the graph network over keypoints, and its fusion with the image tokens."""

import torch
from torch import Tensor, nn

from hoi_perception.networks.detr.graph import WIDTH
from hoi_perception.pain.model.transformer import (
    MASKED_LOGIT,
    Tokens,
    position_code,
    zero_initialised,
)

LAYERS = 3
SIMILARITY_WIDTH = WIDTH // 4


class GraphLayer(nn.Module):
    def __init__(self, joints: int) -> None:
        super().__init__()
        self.theta, self.phi = (nn.Linear(WIDTH, SIMILARITY_WIDTH, bias=False) for _ in range(2))
        self.learned_adjacency = nn.Parameter(torch.ones(joints, joints))
        self.mix = nn.Linear(WIDTH, WIDTH, bias=False)
        self.norm = nn.LayerNorm(WIDTH)

    def adjacency(self, f: Tensor, shown: Tensor) -> Tensor:
        """A + B, (B, P, J, J). Nothing flows out of a hidden joint."""
        sources = shown[..., None, :]
        similarity = self.theta(f) @ self.phi(f).transpose(-1, -2) * SIMILARITY_WIDTH**-0.5
        a = (similarity + (1 - sources) * MASKED_LOGIT).softmax(-1)  # Equation 3.
        # B starts at 1. Over J, it starts as the joints' mean and not as their sum.
        return (a + self.learned_adjacency / len(self.learned_adjacency)) * sources

    def forward(self, f: Tensor, shown: Tensor) -> Tensor:
        """Equation 2, on (B, P, J, 256)."""
        return self.norm(f + self.adjacency(f, shown) @ self.mix(f))


class PoseGraph(nn.Module):
    def __init__(self, joints: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(
            nn.Linear(2, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
        )
        # Coordinates alone do not tell a wrist from an ear.
        self.joint_kinds = nn.Parameter(0.1 * torch.randn(joints, WIDTH))
        self.layers = nn.ModuleList(GraphLayer(joints) for _ in range(LAYERS))

    def forward(self, joints: Tensor) -> Tensor:
        """(B, P, J, 3) x, y and visibility give the pose embedding P, (B, P, J, 256)."""
        f = self.embed(2 * joints[..., :2] - 1) + self.joint_kinds  # Equation 1.
        for layer in self.layers:
            f = layer(f, joints[..., 2])
        return f


class PoseFusion(nn.Module):
    """Takes the (B, T, 4) cells, and everyone's joints in a row: (B, P x J, 256 and 3)."""

    def __init__(self, merge: str) -> None:
        super().__init__()
        self.merge = _appended if merge == "append" else _added
        self.projection = zero_initialised(nn.Linear(WIDTH, WIDTH))

    def forward(self, image: Tokens, cells: Tensor, pose: Tensor, joints: Tensor) -> Tokens:
        return self.merge(image, cells, self.projection(pose).float(), joints)


def _appended(image: Tokens, cells: Tensor, pose: Tensor, joints: Tensor) -> Tokens:
    """One more token for each joint, with the position code of its place in the image."""
    extra = Tokens(pose, position_code(joints[..., :2], cells), joints[..., 2])
    return Tokens(*(torch.cat(both, dim=1) for both in zip(image, extra, strict=True)))


def _added(image: Tokens, cells: Tensor, pose: Tensor, joints: Tensor) -> Tokens:
    """Each joint is spread over the four cells around it, so a crowd costs no more tokens."""
    apart = (cells[:, :, None, :2] - joints[:, None, :, :2]).abs() / cells[:, :1, None, 2:]
    near = (1 - apart).relu()
    weights = near[..., 0] * near[..., 1] * joints[:, None, :, 2]
    # A face puts eleven joints into one cell, which must not swamp that cell's image features.
    weights = weights / weights.sum(-1, keepdim=True).clamp(min=1)
    return image._replace(features=image.features + weights @ pose)
