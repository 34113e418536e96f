"""Equations 11 and 12: a branch takes, through a gate, what it needs of the joint context."""

from torch import Tensor, nn

from hoi_perception.pain.model.blocks import Joining, silenced


class GatedExchange(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gate, self.value = Joining(2), Joining(2)
        silenced(self.value.fc2)

    def forward(self, k: Tensor, m: Tensor) -> Tensor:
        """The branch's tokens k and the context m give the refined tokens: all (B, N, 256)."""
        alpha = self.gate(k, m).sigmoid()  # Equation 11.
        return k + alpha * self.value(k, m)  # Equation 12.
