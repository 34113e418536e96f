"""A checkpoint as one OpenVINO graph: the detector's INT8 ResNet, then the traced rest."""

import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file
from torch import Tensor, nn

from hoi_perception.networks.detr import graph as detr
from hoi_perception.networks.detr.detector import NETWORK
from hoi_perception.networks.layers import Layers
from hoi_perception.networks.pain.card import EXPORT, Card
from hoi_perception.networks.pain.runner import scaled_pixels
from hoi_perception.networks.quantised import measured_ranges
from hoi_perception.networks.runtime import ops, ov
from hoi_perception.pain.model.checkpoint import load_checkpoint
from hoi_perception.pain.model.network import Pain
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError


class _AfterTrunk(nn.Module):
    def __init__(self, network: Pain) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor, cells: Tensor, joints: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network.heads.probabilities(self.network(features, cells, joints)))


def export(checkpoint: Path, out: Path, int8: bool, samples: Sequence[Image]) -> Path:
    """`samples` set the INT8 ranges. A ResNet that is still DETR's can do without."""
    network, card = load_checkpoint(checkpoint)
    image = ops.parameter([1, -1, -1, 3], np.uint8, name="image")
    ranges = _ranges(network, card, samples) if int8 else None
    layers = _layers(network, ranges)
    tokens = detr.resnet_tokens(layers, image)
    rest = _traced(network, card)
    features, *others = rest.get_parameters()
    for reader in features.output(0).get_target_inputs():
        reader.replace_source_output(layers.exact_linear(tokens, "projection").output(0))
    model = ov.Model(rest.get_results(), [image, *others], "pain")
    model.set_rt_info(card.model_dump_json(), "card")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as folder:
        ov.save_model(model, Path(folder, EXPORT), compress_to_fp16=False)
        for file in sorted(Path(folder).iterdir()):  # The weights first, the graph last.
            file.replace(out / file.name)
    return out / EXPORT


def _layers(network: Pain, ranges: Mapping[str, Floats] | None) -> Layers:
    weights = network.trunk.state_dict()
    return Layers(lambda name: weights[name.removeprefix(f"{detr.RESNET}.")].numpy(), ranges)


def _ranges(network: Pain, card: Card, samples: Sequence[Image]) -> Mapping[str, Floats]:
    if samples:
        layers, image = _layers(network, None), ops.parameter([1, -1, -1, 3], np.uint8)
        detr.resnet_tokens(layers, image)
        pixels = ([scaled_pixels(each, card.architecture.short_side)[None]] for each in samples)
        return measured_ranges(layers, [image], pixels)
    if not card.has_detr_trunk:
        raise UserError(
            "this model's ResNet was trained, so INT8 needs to see some of its images: "
            "add --calibration FOLDER, or --no-int8"
        )
    return load_file(NETWORK.ranges_file)


def _traced(network: Pain, card: Card) -> ov.Model:
    """For any number of cells and of people."""
    tails = [[detr.WIDTH], [4], [card.joints, 3]]
    example = tuple(
        torch.rand(1, count, *tail) for count, tail in zip((7, 7, 2), tails, strict=True)
    )
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        traced = torch.jit.trace(_AfterTrunk(network).eval(), example, check_trace=False)
        shapes = [([1, -1, *tail], np.float32) for tail in tails]
        return ov.convert_model(traced, example_input=example, input=shapes)
