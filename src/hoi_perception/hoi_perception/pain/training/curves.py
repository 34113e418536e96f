"""A run's losses and held-out AP by epoch, as a table and as a picture."""

import csv
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from hoi_perception.pain.training.losses import TERMS
from hoi_perception.pain.training.state import Epoch
from hoi_perception.util.files import replacing


def write_table(path: Path, epochs: list[Epoch]) -> None:
    with replacing(path) as draft, draft.open("w", newline="") as file:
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
        panel.set(xlabel="epoch", title="AP on the held-out pictures, %")
    with replacing(path) as draft:
        figure.savefig(draft)
