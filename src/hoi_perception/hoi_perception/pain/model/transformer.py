"""The encoder that gives the image tokens Y (section 3.2), and the decoders (equations 4, 5)."""

import torch
from torch import Tensor, nn

from hoi_perception.networks.detr.graph import WIDTH
from hoi_perception.pain.model.blocks import Attention, FeedForward
from hoi_perception.pain.model.tokens import Tokens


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
