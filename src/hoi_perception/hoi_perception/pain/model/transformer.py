"""DETR's transformer: the encoder (section 3.2) and the decoder branches (equations 4 and 5)."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from hoi_perception.networks.detr.graph import HEADS, WIDTH

MASKED_LOGIT = -1e4
"""Added to a logit that must get no weight. Unlike -inf, it leaves no NaN where all are hidden."""
FEED_FORWARD = 2048
SCALE = (WIDTH // HEADS) ** -0.5


class Tokens(NamedTuple):
    features: Tensor
    """(B, tokens, 256)"""
    positions: Tensor
    """(B, tokens, 256)"""
    shown: Tensor
    """(B, tokens): 1, or 0 for padding and hidden joints."""


def position_code(xy: Tensor, cells: Tensor) -> Tensor:
    """(B, tokens, 2) fractions of the image give (B, tokens, 256).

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


class Attention(nn.Module):
    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (
            nn.Linear(WIDTH, WIDTH) for _ in range(4)
        )
        self.dropout = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, x: Tensor, positions: Tensor | float, memory: Tokens) -> Tensor:
        """(B, tokens, 256) attends to `memory`. Positions go into queries and keys, not values."""
        keys = memory.features + memory.positions
        query, key, value = (
            part.transpose(1, 2) for part in self._heads(x + positions, keys, memory.features)
        )
        mask = ((1 - memory.shown) * MASKED_LOGIT)[:, None, None].to(query.dtype)
        dropout = self.dropout.p if self.training else 0.0
        if query.requires_grad and query.is_cpu:  # There, the fused kernel's gradient is slow.
            weights = (query * SCALE @ key.mT + mask).softmax(-1)
            mixed = self.dropout(weights) @ value
        else:
            mixed = functional.scaled_dot_product_attention(query, key, value, mask, dropout)
        return self._merged(x, mixed.transpose(1, 2))

    def within_query(self, x: Tensor, others: Tensor) -> Tensor:
        """(B, N, few, 256) attends to the same query's (B, N, few, 256), and to no other's."""
        query, key, value = self._heads(x, others, others)
        # For three tokens, products and sums beat thousands of tiny matrix multiplications.
        logits = (query[:, :, :, None] * key[:, :, None]).sum(-1, keepdim=True)
        weights = (logits * SCALE).softmax(3).to(value.dtype)
        return self._merged(x, (weights * value[:, :, None]).sum(3))

    def _heads(self, query: Tensor, key: Tensor, value: Tensor) -> list[Tensor]:
        projected = self.q_proj(query), self.k_proj(key), self.v_proj(value)
        return [part.unflatten(-1, (HEADS, WIDTH // HEADS)) for part in projected]

    def _merged(self, x: Tensor, mixed: Tensor) -> Tensor:
        return self.norm(x + self.dropout(self.out_proj(mixed.flatten(-2))))


class FeedForward(nn.Module):
    def __init__(self, dropout: float, hidden: int = FEED_FORWARD) -> None:
        super().__init__()
        self.fc1, self.fc2 = nn.Linear(WIDTH, hidden), nn.Linear(hidden, WIDTH)
        self.dropout = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(x + self.dropout(self.fc2(self.dropout(self.fc1(x).relu_()))))


class ConcatMlp(nn.Module):
    """The paper's MLP[a : b : ...], from `count` tensors of width 256 to one."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.fc1, self.fc2 = nn.Linear(count * WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(self, *parts: Tensor) -> Tensor:
        return self.fc2(self.fc1(torch.cat(parts, dim=-1)).relu_())


def zero_initialised(layer: nn.Linear) -> nn.Linear:
    """Zero-initialises a new layer, so that training starts from exactly what DETR computes."""
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class EncoderLayer(nn.Module):
    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.self_attn = Attention(dropout)
        self.feed_forward = FeedForward(dropout)

    def forward(self, tokens: Tokens) -> Tokens:
        attended = self.self_attn(tokens.features, tokens.positions, tokens)
        return tokens._replace(features=self.feed_forward(attended))


class DecoderLayer(nn.Module):
    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.self_attn, self.encoder_attn = Attention(dropout), Attention(dropout)
        self.feed_forward = FeedForward(dropout)

    def forward(self, k: Tensor, queries: Tensor, memory: Tokens) -> Tensor:
        """Updates the (B, N, 256) tokens k of the (N, 256) queries."""
        k = self.self_attn(k, queries, Tokens(k, queries, torch.ones_like(k[..., 0])))
        return self.feed_forward(self.encoder_attn(k, queries, memory))


class Branch(nn.Module):
    """The network steps through `layers` itself, because the branches meet after each."""

    def __init__(self, queries: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.queries = nn.Parameter(torch.randn(queries, WIDTH))
        self.layers = nn.ModuleList(DecoderLayer(dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(WIDTH)
