"""A pretrained network together with the stored ranges that make it INT8."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from hoi_perception.networks import assets
from hoi_perception.networks.layers import Layers
from hoi_perception.networks.runtime import compiled, ops, ov
from hoi_perception.util.arrays import Floats


@dataclass(frozen=True)
class QuantisedNetwork:
    folder: Path
    """Holds its graph.py and ranges.safetensors."""
    weights: assets.Asset
    build: Callable[[Layers], ov.Model]

    @property
    def ranges_file(self) -> Path:
        return self.folder / "ranges.safetensors"

    def compiled(self, device: str, shapes: Sequence[tuple[int, ...]] = ()) -> ov.CompiledModel:
        """With `shapes`, one for each input, the graph takes only those."""

        def build() -> ov.Model:
            model = self.build(self.layers(load_file(self.ranges_file)))
            if shapes:
                model.reshape(dict(enumerate(map(ov.PartialShape, shapes))))
            return model

        recipe = (self.ranges_file, self.folder / "graph.py", Path(__file__).with_name("layers.py"))
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in recipe)).hexdigest()
        return compiled(f"{self.weights.sha256} {digest} {list(shapes)}", build, device)

    def layers(self, ranges: Mapping[str, Floats] | None) -> Layers:
        return Layers(safe_open(assets.fetch(self.weights), "np").get_tensor, ranges)


def measured_ranges(
    layers: Layers, inputs: Sequence[Any], samples: Iterable[Sequence[Any]]
) -> dict[str, Floats]:
    """The ranges of the exact graph that `layers` has built over `inputs`."""
    bounds = []
    for tensor in layers.taps.values():
        is_map = len(tensor.get_output_partial_shape(0)) == 4
        axes = [0, 1, 2, 3] if is_map else [0, 1]
        bounds += [ops.reduce_min(tensor, axes), ops.reduce_max(tensor, axes)]
    probe = ov.Core().compile_model(ov.Model(bounds, inputs), "CPU")
    seen = list(zip(*(probe(list(sample)).to_tuple() for sample in samples), strict=True))
    ranges = {}
    for name, lows, highs in zip(layers.taps, seen[::2], seen[1::2], strict=True):
        # A feature map's peak is a rare outlier, and clipping it buys finer steps.
        low, high = (np.mean, np.mean) if np.ndim(lows) == 1 else (np.min, np.max)
        ranges[name] = np.array([low(lows, axis=0), high(highs, axis=0)], dtype=np.float16)
    return ranges
