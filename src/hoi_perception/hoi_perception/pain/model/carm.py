"""Equations 6 to 12: the Cross-Attention Relationship fusion Module, and the gates after it."""

import torch
from torch import Tensor, nn

from hoi_perception.networks.detr.graph import WIDTH
from hoi_perception.pain.model.transformer import (
    Attention,
    ConcatMlp,
    FeedForward,
    Tokens,
    zero_initialised,
)

HIDDEN = 2 * WIDTH


class Carm(nn.Module):
    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.join_ho, self.join_oi, self.join_hi, self.join_hoi = map(ConcatMlp, (2, 2, 2, 3))
        self.pair_norm, self.triple_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.among_singles, self.among_pairs = Attention(dropout), Attention(dropout)
        self.to_singles, self.to_pairs, self.merge, self.to_image = (
            Attention(dropout) for _ in range(4)
        )
        self.after_singles, self.after_pairs, self.after_merge, self.after_image = (
            FeedForward(dropout, HIDDEN) for _ in range(4)
        )

    def forward(self, h: Tensor, o: Tensor, i: Tensor, image: Tokens) -> Tensor:
        """The branches' (B, N, 256) tokens give each query's joint context m, (B, N, 256)."""
        singles = torch.stack([h, o, i], dim=2)  # (B, N, 3, 256)
        # Equation 6: (B, N, 3, 256) and (B, N, 1, 256).
        pairs = torch.stack([self.join_ho(h, o), self.join_oi(o, i), self.join_hi(h, i)], dim=2)
        pairs = self.pair_norm(pairs.float())
        triple = self.triple_norm(self.join_hoi(h, o, i).float())[:, :, None]
        # Equation 7.
        v1 = self.among_singles.within_query(singles, singles)
        v2 = self.among_pairs.within_query(pairs, pairs)
        # Equation 8.
        u1 = self.after_singles(self.to_singles.within_query(triple, v1))
        u2 = self.after_pairs(self.to_pairs.within_query(triple, v2))
        # Equation 9. With its single key, this attention is a learned merge.
        merged = self.after_merge(self.merge.within_query(u1, u2))[:, :, 0]
        # Equation 10.
        return self.after_image(self.to_image(merged, 0.0, image))


class GatedExchange(nn.Module):
    """Equations 11 and 12: a gate lets part of the joint context into a branch."""

    def __init__(self) -> None:
        super().__init__()
        self.gate, self.value = ConcatMlp(2), ConcatMlp(2)
        zero_initialised(self.value.fc2)

    def forward(self, k: Tensor, m: Tensor) -> Tensor:
        """The branch's tokens k and the context m give the refined tokens: all (B, N, 256)."""
        alpha = self.gate(k, m).sigmoid()  # Equation 11.
        return k + alpha * self.value(k, m)  # Equation 12.
