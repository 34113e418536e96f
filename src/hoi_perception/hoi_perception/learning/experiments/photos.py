"""The experiments that photos can repeat. `published` is the paper's accuracy on its own data."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hoi_perception.classes import VERBS
from hoi_perception.learning.evaluation.report import InteractionMetrics
from hoi_perception.learning.evaluation.text import percent, with_interval
from hoi_perception.learning.experiments.cross_validation import (
    METHODS,
    CrossValidation,
    cross_validate,
    spread_out,
)
from hoi_perception.learning.training.degradation import View
from hoi_perception.learning.training.extraction import PhotoFeatures
from hoi_perception.learning.training.labelled_people import LabelledPerson
from hoi_perception.learning.training.recipes import PAPER, Recipe
from hoi_perception.networks.detr.detector import DetrDetector
from hoi_perception.networks.yolo.detector import YoloDetector
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.images import letterboxed
from hoi_perception.util.terminal import table

_POSE_ONLY = PAPER.without("c_o", "s_o", "d_so", "c_h")
ABLATIONS = {
    "Pose only, and no object needed": (replace(_POSE_ONLY, needs_object=False), "-"),
    "Pose only": (_POSE_ONLY, 85.8),
    "Without c_o and s_o": (PAPER.without("c_o", "s_o"), 87.4),
    "Without d_so": (PAPER.without("d_so"), 93.8),
}
FRAME_SIZES = {
    (640, 480): 98.7,
    (640, 640): 98.3,
    (1080, 720): 98.8,
    (1280, 960): 99.0,
    (1920, 1080): 98.1,
}
FRAME_SIZE_PHOTOS = (100, 80)
"""How many with an interaction and how many without: each is detected again at every size."""
TRAINING_SIZES = {100: 98.7, 300: "-", 1000: 98.9}
MODELS = {"bottle": 99.3, "cell phone": 98.7, "book": 99.1, "keyboard": 99.3}


class PhotoExperiments:
    def __init__(self, people: Sequence[LabelledPerson], photo_features: PhotoFeatures) -> None:
        self._people, self._photo_features = people, photo_features
        self._examples = photo_features.examples(people, "near")
        self._fitted = {name: self._fit(recipe) for name, recipe in METHODS.items()}

    def ablation(self) -> str:
        results = [
            (name, published, self._fit(recipe).score(self._examples))
            for name, (recipe, published) in ABLATIONS.items()
        ]
        for name, fitted in self._fitted.items():
            published = 95.7 if METHODS[name] is PAPER else "-"
            results.append((name.capitalize(), published, fitted.score(self._examples)))
        rows = [[name, published, *_cells(metrics)] for name, published, metrics in results]
        return table(["variables", "published", "accuracy", "mean AP"], rows)

    def frame_sizes(self) -> str:
        active = [p for p in self._people if any(label.verb in VERBS for label in p.labels)]
        others = [person for person in self._people if person not in active]
        people = spread_out(active, FRAME_SIZE_PHOTOS[0]) + spread_out(others, FRAME_SIZE_PHOTOS[1])
        rows = []
        for size, published in FRAME_SIZES.items():
            name = "x".join(map(str, size))
            examples = self._photo_features.examples(people, name, partial(_framed, size))
            cells = (_cell(fitted.score(examples)) for fitted in self._fitted.values())
            rows.append([name, published, *cells])
        return table(["frame", "published", *METHODS], rows)

    def training_sizes(self) -> str:
        rows = []
        for size, published in TRAINING_SIZES.items():
            fits = (self._fit(recipe, size) for recipe in METHODS.values())
            rows.append([size, published, *(_cell(fit.score(self._examples)) for fit in fits)])
        return table(["photos", "published", *METHODS], rows)

    def numbers_of_models(self) -> str:
        rows = []
        for count, published in enumerate(MODELS.values(), 1):
            objects = list(MODELS)[:count]
            fits = (fitted.with_models_of(objects) for fitted in self._fitted.values())
            cells = (percent(fit.score(self._examples).classes["drinking"].f1) for fit in fits)
            rows.append([", ".join(objects), published, *cells])
        return table(["models", "published", *METHODS], rows)

    def _fit(self, recipe: Recipe, training_size: int | None = None) -> CrossValidation:
        return cross_validate(
            recipe, self._examples, DetrDetector.thresholds.confident_object, training_size
        )


def whole_recipe(people: Sequence[LabelledPerson], yolo: PhotoFeatures, ours: PhotoFeatures) -> str:
    """On every second photo: MediaPipe's runtime takes long to start anew for each person."""
    with_yolo, with_detr = (
        photo_features.examples(people[::2], "near") for photo_features in (yolo, ours)
    )
    runs = {
        "Paper's features, YOLO, MediaPipe": (
            PAPER,
            with_yolo,
            YoloDetector.thresholds.confident_object,
        ),
        "Paper's features, DETR": (PAPER, with_detr, DetrDetector.thresholds.confident_object),
        "Ours": (METHODS["ours"], with_detr, DetrDetector.thresholds.confident_object),
    }
    rows = [
        [name, *_cells(cross_validate(recipe, examples, least_score).score(examples))]
        for name, (recipe, examples, least_score) in runs.items()
    ]
    return table(["recipe", "accuracy", "mean AP"], rows)


def _cells(metrics: InteractionMetrics) -> list[str]:
    return [with_interval(metrics.accuracy), with_interval(metrics.mean_ap)]


def _cell(metrics: InteractionMetrics) -> str:
    return f"{percent(metrics.accuracy.value)} / {percent(metrics.mean_ap.value)}"


def _framed(size: tuple[int, int], image: Image, xyxy: Floats, _: np.random.Generator) -> View:
    view = letterboxed(image, size)
    return view.image, xyxy * view.scale + view.corner_px * 2
