"""`hoi train`."""

from pathlib import Path
from typing import Annotated

import typer

from hoi_perception.learning.evaluation.metrics import average_precision
from hoi_perception.learning.evaluation.text import percent
from hoi_perception.learning.training.recipes import Features
from hoi_perception.learning.training.train import train
from hoi_perception.learning.training.variant import FOLDS, Fit
from hoi_perception.settings import FeatureSettings
from hoi_perception.stages.classification.logistic.model import model_file
from hoi_perception.util.errors import UserError
from hoi_perception.util.terminal import table


def command(
    data: Annotated[
        Path,
        typer.Argument(
            metavar="DATA",
            help="A CSV file of labelled photos, or the folder of public data in the model card.",
        ),
    ],
    out: Annotated[Path, typer.Option(help="Folder for the model.")] = Path("hoi_model"),
    features: Annotated[Features, typer.Option(help="Ours, or the paper's.")] = Features.DEFAULT,
    cache: Annotated[
        Path | None, typer.Option(help="Folder that caches features, to speed up a rerun.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a model in OUT.")] = False,
    *,
    settings: FeatureSettings,
) -> None:
    if model_file(out).exists() and not replace:
        raise UserError(f"{out} already holds a model: name another --out, or add --replace")
    out.mkdir(parents=True, exist_ok=True)  # Fails now, not when the work is done.
    fits = train(data, out, features, settings, cache)
    for name, fit in fits.items():
        print(
            f"\nAP {name}, by {FOLDS}-fold cross-validation. Threshold {fit.variant.threshold}.\n"
        )
        print(_metrics_table(fit))
    print(f"\nWrote {model_file(out)}. Use it with --model {out}")


def _metrics_table(fit: Fit) -> str:
    views = [view for view in ("near", "room", "far") if view in fit.views]
    rows = []
    for index, name in enumerate(fit.classes):
        chosen = [fit.known[:, index] & (fit.views == view) for view in views]
        precisions = (average_precision(fit.truth[c, index], fit.scores[c, index]) for c in chosen)
        rows.append([name, fit.truth[chosen[0], index].sum(), *map(percent, precisions)])
    return table(["class", "people", *views], rows)
