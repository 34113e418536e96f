"""Plots a report's confusion matrices."""

from pathlib import Path

import numpy as np

from hoi_perception.learning.evaluation.report import Report

CELL_INCHES = np.array([1.05, 0.5])


def plot_confusion(report: Report, path: Path) -> None:
    """Colour is the share of a row: blue where the prediction is right, red where it is wrong."""
    from matplotlib.figure import Figure  # Takes half a second.

    parts = {"Interactions": report.interactions, "Posture": report.posture}
    matrices = {title: part.confusion for title, part in parts.items() if part}
    sizes = np.array([np.shape(each.counts)[::-1] for each in matrices.values()]) * CELL_INCHES
    figure = Figure((sizes[:, 0].max() + 2, (sizes[:, 1] + 1.2).sum()), layout="constrained")
    panels = figure.subplots(len(sizes), squeeze=False, height_ratios=sizes[:, 1])[:, 0]
    for axes, (title, confusion) in zip(panels, matrices.items(), strict=True):
        counts = np.array(confusion.counts)
        shares = counts / counts.sum(axis=1, keepdims=True)
        is_right = np.array(confusion.labelled)[:, None] == np.array(confusion.reported)
        axes.imshow(np.where(is_right, shares, -shares), "RdBu", aspect="auto", vmin=-1.2, vmax=1.2)
        columns = [name.replace(" ", "\n", 1) for name in confusion.reported]
        axes.set_xticks(range(len(columns)), columns, parse_math=False)
        axes.set_yticks(range(len(counts)), confusion.labelled, parse_math=False)
        axes.set(title=title, xlabel="reported", ylabel="labelled")
        for row, column in np.argwhere(counts):
            share = shares[row, column]
            text = f"{counts[row, column]}\n" + (f"{share:.0%}" if share >= 0.01 else "<1%")
            ink = "white" if share > 0.65 else "black"
            axes.text(column, row, text, color=ink, ha="center", va="center")
    figure.savefig(path)
