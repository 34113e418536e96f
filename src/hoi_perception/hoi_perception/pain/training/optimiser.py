"""Section 4.2's AdamW step, and the saved state from which a killed run resumes exactly."""

import time
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel
from torch import Tensor, nn

from hoi_perception.pain.model.checkpoint import read_tensors, write_tensors
from hoi_perception.pain.model.network import Pain
from hoi_perception.pain.model.pretrained import is_from_detr
from hoi_perception.pain.settings import Recipe
from hoi_perception.pain.training.losses import losses
from hoi_perception.pain.training.machine import Machine
from hoi_perception.pain.training.samples import Batch
from hoi_perception.util.errors import UserError

WEIGHT_DECAY = 1e-4
MAX_GRADIENT_NORM = 0.1
SAVING_SHARE = 0.03
"""The state is saved as often as this share of the time allows."""


class Optimiser:
    def __init__(self, network: Pain, recipe: Recipe, machine: Machine) -> None:
        self.network, self._recipe, self._machine = network, recipe, machine
        self._shared = machine.shared(network)
        groups: dict[float, list[nn.Parameter]] = {}
        for name, parameter in network.named_parameters():
            if parameter.requires_grad:
                groups.setdefault(_rate(name, recipe), []).append(parameter)
        self._rates = list(groups)
        self.adam = torch.optim.AdamW(
            [{"params": group} for group in groups.values()], weight_decay=WEIGHT_DECAY, fused=True
        )
        self.scaler = torch.GradScaler(machine.device.type, enabled=machine.dtype == torch.float16)

    def step(self, batch: Batch, epoch: int) -> Tensor:
        """Gives the loss's terms, as the mean of all processes."""
        has_dropped = epoch >= round(self._recipe.drop_at * self._recipe.epochs)
        for group, rate in zip(self.adam.param_groups, self._rates, strict=True):
            group["lr"] = rate / 10 if has_dropped else rate
        batch = batch.to(self._machine.device)
        with self._machine.autocast():
            found = self._shared(batch.images, batch.cells, batch.joints)
        pairs = self._machine.mean(batch.targets.is_real.sum()).clamp(min=1)
        terms = losses(found, batch.targets, self.network.heads.verbs_exclude, pairs)
        mean_terms = self._machine.mean(terms).cpu()
        if not (mean_terms.isfinite().all() or self.scaler.is_enabled()):
            raise UserError(f"the loss diverged in epoch {epoch + 1}: lower the learning rates")
        self.adam.zero_grad()
        self.scaler.scale(terms.sum()).backward()
        self.scaler.unscale_(self.adam)
        nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM, foreach=True)
        self.scaler.step(self.adam)
        self.scaler.update()
        return mean_terms


def _rate(name: str, recipe: Recipe) -> float:
    if name.startswith("trunk.layer"):
        return recipe.backbone_rate
    return recipe.rate if is_from_detr(name) else recipe.new_rate


class Epoch(BaseModel):
    losses: list[float]
    """The mean of each term, over the steps so far."""
    held_out_ap: float | None = None


class Progress(BaseModel):
    run: dict[str, Any]
    """The settings and the data's fingerprint: only the same run may resume."""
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
