"""The layers that the networks are assembled from, in INT8 wherever a range is stored.

Assembling graphs here keeps PyTorch and calibration out of a user's first run.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from hoi_perception.networks.runtime import ops
from hoi_perception.util.arrays import Floats

Tensor = Any
"""A node of an OpenVINO graph."""

# Without VNNI a CPU sums pairs of 8-bit products in 16 bits, and full-range weights overflow.
WEIGHT_LIMIT = 63


def constant(values: Any) -> Tensor:
    return ops.constant(np.asarray(values, dtype=np.float32))


def reshape(x: Tensor, shape: list[int]) -> Tensor:
    """A 0 keeps that axis as it is."""
    return ops.reshape(x, shape, special_zero=True)


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
    """Multi-head attention over projected (batch, tokens, width) inputs."""
    width = query.get_output_partial_shape(0)[2].get_length()
    q, k, v = (
        ops.transpose(reshape(x, [0, 0, heads, width // heads]), [0, 2, 1, 3])
        for x in (query, key, value)
    )
    logits = ops.matmul(q, k, False, True) * constant((width // heads) ** -0.5)
    mixed = ops.matmul(ops.softmax(logits, 3), v, False, False)
    return reshape(ops.transpose(mixed, [0, 2, 1, 3]), [0, 0, width])


class Layers:
    """Builds layers from named weights.

    `ranges` holds the lowest and highest value of each quantised tensor, (2,) or (2, channels).
    Without it the graph is exact, and `taps` collects the tensors whose ranges are to be measured.
    """

    def __init__(
        self, weight: Callable[[str], Floats], ranges: Mapping[str, Floats] | None
    ) -> None:
        self.weight = weight
        self.ranges = ranges
        self.taps: dict[str, Tensor] = {}

    def quantised(self, x: Tensor, name: str) -> Tensor:
        """Rounds `x` to 256 levels across its stored range."""
        if self.ranges is None:
            self.taps[name] = x
            return x
        low, high = self.ranges[name]
        return _rounded(x, float(low), float(high))

    def convolution(self, x: Tensor, name: str, batch_norm: str, stride: int = 1) -> Tensor:
        """Convolves a quantised `x`, with the batch norm that follows folded in."""
        gain = self.weight(f"{batch_norm}.weight") / np.sqrt(
            self.weight(f"{batch_norm}.running_var") + 1e-5
        )
        bias = self.weight(f"{batch_norm}.bias") - gain * self.weight(f"{batch_norm}.running_mean")
        kernel = self.weight(f"{name}.weight") * gain[:, None, None, None]
        pad = [kernel.shape[2] // 2] * 2
        y = ops.convolution(x, self._weights(kernel), [stride, stride], pad, pad, [1, 1])
        return y + constant(bias.reshape(1, -1, 1, 1))

    def exact_linear(self, x: Tensor, name: str) -> Tensor:
        matrix, bias = self._affine(name)
        return ops.matmul(x, constant(matrix), False, True) + constant(bias)

    def linears(self, x: Tensor, *names: str) -> list[Tensor]:
        """Applies each named layer to (1, tokens, width), quantising `x` once for all.

        Transformers have a few channels far larger than the rest. Centring each channel and
        moving part of its spread into the weights lets one 8-bit scale serve them all.
        """
        if self.ranges is None:
            self.taps[names[0]] = x
            return [self.exact_linear(x, name) for name in names]
        layers = [self._affine(name) for name in names]
        low, high = self.ranges[names[0]].astype(np.float32)
        centre, spread = (high + low) / 2, (high - low) / 2
        spread = np.maximum(spread, np.median(spread) / 4 + 1e-4)
        weight_spread = np.max([np.abs(matrix).max(axis=0) for matrix, _ in layers], axis=0)
        scale = np.sqrt(spread / np.maximum(weight_spread, np.median(weight_spread) / 4 + 1e-6))
        reach = float((spread / scale).max())
        shift = reach - centre / scale
        rounded = _rounded(x * constant(1 / scale) + constant(shift), 0, 2 * reach)
        # As a 1x1 convolution, this is twice as quick with AVX2. The transposes cost nothing,
        # because convolutions keep their channels last in memory.
        feature_map = ops.transpose(reshape(rounded, [1, 1, -1, len(low)]), [0, 3, 1, 2])
        outputs = []
        for matrix, bias in layers:
            steps, step = _whole_steps(matrix * scale)
            kernel = _dequantised(steps[..., None, None], step[..., None, None])
            y = ops.convolution(feature_map, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
            y = y + constant((bias - (steps * step) @ shift).reshape(1, -1, 1, 1))
            outputs.append(reshape(ops.transpose(y, [0, 2, 3, 1]), [1, -1, len(bias)]))
        return outputs

    def linear(self, x: Tensor, name: str) -> Tensor:
        return self.linears(x, name)[0]

    def layer_norm(self, x: Tensor, name: str, epsilon: float = 1e-5) -> Tensor:
        normal = ops.mvn(x, [-1], True, epsilon, "inside_sqrt")
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return normal * constant(gain) + constant(bias)

    def _affine(self, name: str) -> tuple[Floats, Floats]:
        matrix = self.weight(f"{name}.weight")
        return matrix.reshape(len(matrix), -1), self.weight(f"{name}.bias")

    def _weights(self, values: Floats) -> Tensor:
        return constant(values) if self.ranges is None else _dequantised(*_whole_steps(values))


def _rounded(x: Tensor, low: float, high: float) -> Tensor:
    if low < 0:
        high = max(high, -low)
        low = -high * 128 / 127
    bounds = [constant(low), constant(high)]
    return ops.fake_quantize(x, *bounds, *bounds, 256)


def _whole_steps(values: Floats) -> tuple[Floats, Floats]:
    """Weights as whole numbers, and each output channel's step size."""
    largest = np.abs(values).max(axis=tuple(range(1, values.ndim)), keepdims=True)
    step = np.maximum(largest, 1e-12) / WEIGHT_LIMIT
    return np.rint(values / step), step


def _dequantised(steps: Floats, step: Floats) -> Tensor:
    return ops.convert(ops.constant(steps.astype(np.int8)), np.float32) * constant(step)
