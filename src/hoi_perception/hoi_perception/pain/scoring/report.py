"""Scores a prediction file, and formats the result."""

import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from hoi_perception.pain.data.dataset import Dataset, Numbering, Triplets
from hoi_perception.pain.data.reading import read_dataset
from hoi_perception.pain.data.triplet_lines import PREDICTED, read_lines, rows_of
from hoi_perception.pain.scoring.benchmarks import RARE_UNDER, Scores
from hoi_perception.pain.scoring.matching import capped
from hoi_perception.pain.settings import DataSettings
from hoi_perception.settings import Settings
from hoi_perception.util.errors import UserError

log = logging.getLogger(__name__)


class ScoringSettings(Settings):
    training_annotations: Path | None = Field(
        default=None, description="Tells HICO-DET's rare classes, which PPDM's files do not list."
    )
    most_triplets: int | None = Field(
        default=None, ge=1, description="Score only each image's best. Officially: all."
    )
    skip_empty: bool = Field(
        default=False, description="Ignore images with no true triplet, as QPIC's evaluator does."
    )
    intervals: bool = Field(default=False, description="Add 95% bootstrap intervals.")


def score_file(dataset: Dataset, file: Path, settings: ScoringSettings) -> dict[str, Any]:
    if settings.training_annotations:
        dataset = _with_rare(dataset, read_dataset(settings.training_annotations, DataSettings()))
    if dataset.benchmark == "hico-det" and dataset.rare is None:
        log.warning("%s does not list the rare classes: add --training-annotations", dataset.file)
    predictions = read_predictions(file, dataset)
    if settings.most_triplets:
        predictions = capped(predictions, settings.most_triplets)
    if settings.skip_empty:
        predictions = predictions[np.isin(predictions.images, dataset.triplets.images)]
    scores = Scores(dataset, predictions)
    result: dict[str, Any] = {name: _number(value) for name, value in scores.metrics().items()}
    if settings.intervals:
        result["intervals"] = {name: [*map(_number, b)] for name, b in scores.intervals().items()}
    return result | {
        "classes": scores.class_counts(),
        "dataset": dataset.benchmark,
        "pictures": len(dataset.names),
        "triplets": len(predictions),
        "most_triplets": settings.most_triplets,
        "skip_empty": settings.skip_empty,
    }


def as_text(result: dict[str, Any]) -> str:
    lines = [
        f"{result['dataset']}: {result['triplets']} triplets on {result['pictures']} images; "
        f"cap for each image: {result['most_triplets'] or 'none'}; "
        f"empty images {'are ignored' if result['skip_empty'] else 'count'}"
    ]
    for name, classes in result["classes"].items():
        bounds = " to ".join(map(_percent, result.get("intervals", {}).get(name, ())))
        line = f"{name.replace('_', ' '):<26}{_percent(result[name]):>6} AP over {classes} classes"
        lines.append(line + f" ({bounds})" * bool(bounds))
    return "\n".join(lines)


def _with_rare(dataset: Dataset, training: Dataset) -> Dataset:
    if training.benchmark != "hico-det" or dataset.benchmark != "hico-det":
        raise UserError("--training-annotations is for HICO-DET alone")
    verbs, objects = Numbering("verb", dataset.verbs), Numbering("object", dataset.objects)
    theirs: Triplets = replace(
        training.triplets,
        verbs=np.array([verbs[name] for name in training.verbs])[training.triplets.verbs],
        objects=np.array([objects[name] for name in training.objects])[training.triplets.objects],
    )
    classes, counts = np.unique(dataset.classes(theirs), return_counts=True)
    common = classes[counts >= RARE_UNDER]
    return replace(dataset, rare=np.setdiff1d(dataset.classes(dataset.triplets), common))


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 4)


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def read_predictions(path: Path, dataset: Dataset) -> Triplets:
    images = {name.rpartition("/")[2]: index for index, name in enumerate(dataset.names)}
    images |= {name: index for index, name in enumerate(dataset.names)}
    verbs = Numbering("verb", dataset.verbs)
    objects = Numbering("object", dataset.objects)
    tables, unknown = {}, []
    for place, record in read_lines(path, PREDICTED):
        name = record["image"]
        image = images.get(name, images.get(name.rpartition("/")[2]))
        if image is None:
            unknown.append(name)
        elif image in tables:
            raise UserError(f"{place}: {name} has a line already")
        else:
            rows = rows_of(place, record, image, verbs, objects)
            tables[image] = np.array(rows, float).reshape(-1, 12)
    if not tables:
        raise UserError(f"{path} has no line for any image of {dataset.file}")
    if unknown:
        log.warning("left out %d images with no annotations: %s...", len(unknown), unknown[0])
    if lacking := len(dataset.names) - len(tables):
        log.warning("%d annotated images have no line, so nothing in them is found", lacking)
    return Triplets.from_rows(np.vstack([*tables.values()]))
