"""Equations 4 and 5: one of the three branches. Only their memories, Y or Y', differ."""

import torch
from torch import Tensor, nn

from hoi_perception.networks.detr import WIDTH
from hoi_perception.pain.model.blocks import Attention, FeedForward
from hoi_perception.pain.model.tokens import Tokens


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
