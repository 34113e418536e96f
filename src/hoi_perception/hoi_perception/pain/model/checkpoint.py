"""A trained network in one safetensors file, with its card in the header."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from hoi_perception.errors import UserError
from hoi_perception.files.replacing import replacing
from hoi_perception.pain.card import Card, parse_card
from hoi_perception.pain.model.network import Pain


def write_tensors(path: Path, tensors: dict[str, Tensor], header: dict[str, str]) -> None:
    with replacing(path) as draft:
        try:
            save_file({name: t.cpu().contiguous() for name, t in tensors.items()}, draft, header)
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
