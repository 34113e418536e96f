"""The transformer's parts, each with its residual and the norm after it, as in DETR."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hoi_perception.networks.detr.graph import HEADS, WIDTH
from hoi_perception.pain.model.tokens import UNSEEN, Tokens

FEED_FORWARD = 2048
SCALE = (WIDTH // HEADS) ** -0.5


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
        mask = ((1 - memory.shown) * UNSEEN)[:, None, None].to(query.dtype)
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


class Joining(nn.Module):
    """The paper's MLP[a : b : ...], from `count` tensors of width 256 to one."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.fc1, self.fc2 = nn.Linear(count * WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(self, *parts: Tensor) -> Tensor:
        return self.fc2(self.fc1(torch.cat(parts, dim=-1)).relu_())


def silenced(layer: nn.Linear) -> nn.Linear:
    """Starts a new path at zero, so that training sets out from exactly what DETR computes."""
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
