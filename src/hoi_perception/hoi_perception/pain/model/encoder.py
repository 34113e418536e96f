"""Section 3.2: the transformer encoder, which gives the image tokens Y."""

from torch import nn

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
