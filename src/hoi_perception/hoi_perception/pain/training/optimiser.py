"""Section 4.2: AdamW with a rate for each part, and one training step."""

import torch
from torch import Tensor, nn

from hoi_perception.pain.model.network import Pain
from hoi_perception.pain.model.pretrained import is_from_detr
from hoi_perception.pain.settings import Recipe
from hoi_perception.pain.training.batch import Batch
from hoi_perception.pain.training.losses import losses
from hoi_perception.pain.training.machine import Machine
from hoi_perception.util.errors import UserError

WEIGHT_DECAY = 1e-4
LARGEST_GRADIENT = 0.1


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
            found = self._shared(batch.pictures, batch.cells, batch.joints)
        pairs = self._machine.mean(batch.targets.is_real.sum()).clamp(min=1)
        terms = losses(found, batch.targets, self.network.heads.verbs_exclude, pairs)
        mean_terms = self._machine.mean(terms).cpu()
        if not (mean_terms.isfinite().all() or self.scaler.is_enabled()):
            raise UserError(f"the loss left all bounds in epoch {epoch + 1}: lower the rates")
        self.adam.zero_grad()
        self.scaler.scale(terms.sum()).backward()
        self.scaler.unscale_(self.adam)
        nn.utils.clip_grad_norm_(self.network.parameters(), LARGEST_GRADIENT, foreach=True)
        self.scaler.step(self.adam)
        self.scaler.update()
        return mean_terms


def _rate(name: str, recipe: Recipe) -> float:
    if name.startswith("trunk.layer"):
        return recipe.backbone_rate
    return recipe.rate if is_from_detr(name) else recipe.new_rate
