"""A trained network in one safetensors file, and running it on PyTorch."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from hoi_perception.networks.pain.card import Card, model_file, parse_card
from hoi_perception.networks.pain.runner import Outputs, network_inputs
from hoi_perception.pain.model.network import Pain
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import atomic_write


def write_tensors(path: Path, tensors: dict[str, Tensor], header: dict[str, str]) -> None:
    with atomic_write(path) as temporary:
        try:
            save_file(
                {name: t.cpu().contiguous() for name, t in tensors.items()}, temporary, header
            )
        except SafetensorError as error:
            raise UserError(f"cannot write {path}: {error}") from None


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    try:
        file: Any = safe_open(path, "pt")
        return load_file(path), file.metadata() or {}
    except SafetensorError as error:
        raise UserError(f"{path} is damaged, or is no safetensors file ({error})") from None


def save_checkpoint(path: Path, network: Pain, card: Card) -> None:
    write_tensors(path, network.state_dict(), {"card": card.model_dump_json()})


def load_checkpoint(path: Path) -> tuple[Pain, Card]:
    weights, header = read_tensors(path)
    card = parse_card(header.get("card"), path)
    network = Pain(card)
    network.load_state_dict(weights)
    return network.eval(), card


class EagerPain:
    def __init__(self, path: Path) -> None:
        network, self.card = load_checkpoint(model_file(path, exported=False))
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self.network = network.to(self._device)

    @torch.inference_mode()
    def run(self, image: Image, keypoints: Floats) -> Outputs:
        inputs = network_inputs(image, keypoints, self.card.architecture.short_side)
        found = self.network(*(torch.from_numpy(part).to(self._device) for part in inputs))
        return Outputs(*(part[0].cpu().numpy() for part in self.network.heads.probabilities(found)))
