"""All that a killed run needs to go on as if nothing had happened, in one safetensors file."""

import time
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from hoi_perception.pain.model.checkpoint import read_tensors, write_tensors
from hoi_perception.pain.training.optimiser import Optimiser
from hoi_perception.util.errors import UserError

SAVING_SHARE = 0.03
"""The state is saved as often as this share of the time allows."""


class Epoch(BaseModel):
    losses: list[float]
    """The mean of each term, over the steps so far."""
    held_out_ap: float | None = None


class Progress(BaseModel):
    run: dict[str, Any]
    """The settings and the data's fingerprint: only the same run may go on."""
    step: int = 0
    epochs: list[Epoch] = []
    scaler: dict[str, Any] = {}


class State:
    def __init__(self, file: Path, optimiser: Optimiser, run: dict[str, Any]) -> None:
        self.file, self._optimiser = file, optimiser
        self.progress = Progress(run=run)
        self._due = 0.0
        if file.exists():
            self._load()

    def save_if_due(self) -> None:
        if (started := time.monotonic()) < self._due:
            return
        optimiser = self._optimiser
        tensors = {
            f"{index}/{name}": tensor
            for index, moments in optimiser.adam.state_dict()["state"].items()
            for name, tensor in moments.items()
        }
        tensors |= {
            name: p.data for name, p in optimiser.network.named_parameters() if p.requires_grad
        }
        self.progress.scaler = optimiser.scaler.state_dict()
        write_tensors(self.file, tensors, {"progress": self.progress.model_dump_json()})
        self._due = started + (time.monotonic() - started) / SAVING_SHARE

    def _load(self) -> None:
        tensors, header = read_tensors(self.file)
        saved = Progress.model_validate_json(header["progress"])
        for name, value in self.progress.run.items():
            if saved.run.get(name) != value:
                raise UserError(
                    f"{self.file.parent} holds an unfinished run with {name} = "
                    f"{saved.run.get(name)}, not {value}: repeat its command, or give another --out"
                )
        self.progress, optimiser = saved, self._optimiser
        moments: dict[int, dict[str, Any]] = {}
        for key in [key for key in tensors if "/" in key]:
            index, name = key.split("/")
            moments.setdefault(int(index), {})[name] = tensors.pop(key).clone()
        optimiser.network.load_state_dict(tensors, strict=False)  # What is frozen is not saved.
        optimiser.adam.load_state_dict(optimiser.adam.state_dict() | {"state": moments})
        optimiser.scaler.load_state_dict(saved.scaler)
