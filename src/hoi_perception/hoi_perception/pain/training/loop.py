"""The epochs of a run, starting from its saved state, and its loss curves."""

import csv
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from torch.utils.data import DataLoader

from hoi_perception.networks.pain.card import CHECKPOINT, Card
from hoi_perception.pain.model.checkpoint import save_checkpoint
from hoi_perception.pain.training.losses import TERMS
from hoi_perception.pain.training.machine import Machine
from hoi_perception.pain.training.optimiser import Epoch, Optimiser, State
from hoi_perception.pain.training.samples import Samples, collate
from hoi_perception.pain.training.schedule import Schedule
from hoi_perception.pain.training.validation import score_held_out
from hoi_perception.util.arrays import Ints
from hoi_perception.util.files import atomic_write
from hoi_perception.util.terminal import with_progress

REDRAWS = 8
"""Drawing the curves can take longer than a small epoch."""


@dataclass(frozen=True)
class Loop:
    out: Path
    card: Card
    samples: Samples
    held_out: Ints
    schedule: Schedule
    epochs: int
    optimiser: Optimiser
    state: State
    machine: Machine
    say: Callable[[str], None]

    def run(self) -> None:
        for epoch in range(self.state.progress.step // self.schedule.steps, self.epochs):
            self._train(epoch)
            if self.machine.rank == 0:
                self._review(epoch)

    def _train(self, epoch: int) -> None:
        progress, steps = self.state.progress, self.schedule.steps
        if len(progress.epochs) == epoch:
            progress.epochs.append(Epoch(losses=[0.0] * len(TERMS)))
        batches = DataLoader(
            self.samples,
            batch_sampler=self.schedule.batches(epoch)[progress.step % steps :],
            collate_fn=collate,
            num_workers=self.machine.loaders,
            pin_memory=self.machine.loaders > 0,
        )
        self.optimiser.network.train()
        for batch in with_progress(batches, f"Epoch {epoch + 1} of {self.epochs}"):
            # Before the step, so that a saved epoch's end has always been reviewed.
            if self.machine.rank == 0 and progress.step:
                self.state.save_if_due()
            torch.manual_seed(self.schedule.dropout_seed(progress.step))
            terms = self.optimiser.step(batch, epoch).double().nan_to_num(0, 0, 0) / steps
            current = progress.epochs[-1]
            current.losses = (terms + terms.new_tensor(current.losses)).tolist()
            progress.step += 1

    def _review(self, epoch: int) -> None:
        """Keeps the best network so far or, with nothing held out, the last."""
        network, epochs = self.optimiser.network.eval(), self.state.progress.epochs
        line = f"Epoch {epoch + 1} of {self.epochs}: loss {sum(epochs[-1].losses):.3f}"
        card, is_last = self.card, epoch + 1 == self.epochs
        is_kept = is_last
        if len(self.held_out):
            ap, threshold = score_held_out(network, card, self.samples, self.held_out, self.machine)
            is_kept = all(ap >= (earlier.held_out_ap or 0) for earlier in epochs)
            card, epochs[-1].held_out_ap = card.model_copy(update={"threshold": threshold}), ap
            line += f", held-out AP {ap:.1f}" + " (the best so far)" * is_kept
        if is_kept:
            save_checkpoint(self.out / CHECKPOINT, network, card)
        write_table(self.out / "losses.csv", epochs)
        if is_last or (epoch + 1) % math.ceil(self.epochs / REDRAWS) == 0:
            draw_curves(self.out / "losses.png", epochs)
        self.say(line)


def write_table(path: Path, epochs: list[Epoch]) -> None:
    with atomic_write(path) as temporary, temporary.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["epoch", "loss", *TERMS, "held_out_ap"])
        for number, epoch in enumerate(epochs, start=1):
            values = sum(epoch.losses), *epoch.losses, epoch.held_out_ap
            table.writerow([number, *("" if v is None else f"{v:.6g}" for v in values)])


def draw_curves(path: Path, epochs: list[Epoch]) -> None:
    numbers, losses = np.arange(len(epochs)) + 1, np.array([epoch.losses for epoch in epochs])
    is_scored = epochs[0].held_out_ap is not None
    figure = Figure((5.5 * (1 + is_scored), 4), layout="constrained")
    panels = figure.subplots(1, 1 + is_scored, squeeze=False)[0]
    panels[0].semilogy(numbers, losses.sum(axis=1), "k.-", label="total")
    panels[0].semilogy(numbers, losses, label=TERMS)
    panels[0].set(xlabel="epoch", title="Training loss, summed over layers")
    panels[0].legend(ncols=2)
    for panel in panels[1:]:
        panel.plot(numbers, np.array([epoch.held_out_ap for epoch in epochs]), ".-")
        panel.set(xlabel="epoch", title="AP on the held-out images, %")
    with atomic_write(path) as temporary:
        figure.savefig(temporary)
