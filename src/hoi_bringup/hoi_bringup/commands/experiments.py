"""`hoi experiments`."""

from pathlib import Path
from typing import Annotated

import typer

from hoi_perception.learning.experiments.photos import PhotoExperiments, whole_recipe
from hoi_perception.learning.experiments.subjects import subjects
from hoi_perception.learning.labels.files import Interval, read_labels
from hoi_perception.learning.training.extraction import PhotoFeatures
from hoi_perception.learning.training.labelled_people import read_people
from hoi_perception.settings import PerceptionSettings


def command(
    data: Annotated[
        Path,
        typer.Argument(metavar="DATA", help="A folder with photos/train.csv and clips/labels.csv."),
    ],
    yolo: Annotated[
        Path | None, typer.Option(help="A YOLO model: adds the paper's whole recipe.")
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(help="Folder that caches features, as in `hoi train`.")
    ] = None,
) -> None:
    people = read_people(data / "photos/train.csv")
    intervals = [row for row in read_labels(data / "clips/labels.csv") if isinstance(row, Interval)]
    photo_features = PhotoFeatures(PerceptionSettings(), cache)
    if yolo:
        settings = PerceptionSettings(detector=str(yolo), appearance="none", pose="mediapipe")
        papers = PhotoFeatures(settings, cache)
        _show("The whole recipe", whole_recipe(people, papers, photo_features))
    photos = PhotoExperiments(people, photo_features)
    _show("Ablation (table 6)", photos.ablation())
    _show("Frame sizes (table 4): accuracy / mean AP", photos.frame_sizes())
    _show("Subjects (table 2): posture accuracy", subjects(intervals))
    _show("Training size (table 8): accuracy / mean AP", photos.training_sizes())
    _show("Number of models (table 9): F1 of drinking", photos.numbers_of_models())


def _show(title: str, table: str) -> None:
    print(f"{title}\n\n{table}\n", flush=True)
