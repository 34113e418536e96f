"""Gathers the examples that `hoi train` fits on."""

from dataclasses import dataclass
from pathlib import Path

from hoi_perception.classes import Label
from hoi_perception.learning.labels.files import Interval, read_labels
from hoi_perception.learning.training import copy_paste
from hoi_perception.learning.training.extraction import Example, Observer
from hoi_perception.learning.training.feature_augmentation import swapped
from hoi_perception.learning.training.labelled_people import (
    MODEL_LABELLED,
    LabelledPerson,
    read_people,
    stanford_people,
    vcoco_people,
)
from hoi_perception.learning.training.postures import Motions, observe_motions
from hoi_perception.settings import FeatureSettings
from hoi_perception.util.errors import UserError

SPOILT_VIEWS = ("room", "far")
IDLE = frozenset(map(Label, ("applauding", "smoking", "watching tv", "waving hands")))
"""Actions beside which a laptop or a bottle is plainly not in use."""
TOPPLE_EVERY = 3


@dataclass(frozen=True)
class Corpus:
    examples: list[Example]
    motions: Motions | None


def gather(data: Path, settings: FeatureSettings, cache: Path | None, augment: bool) -> Corpus:
    """`data` is a table of labelled photos, or a folder with `photos`, `vcoco` and `room`."""
    people = _people(data)
    observer = Observer(settings, cache)
    examples = observer.examples(people, "near")
    if augment:
        examples += _augmented(observer, examples)
    if not data.is_dir():
        return Corpus(examples, None)
    rows = read_labels(MODEL_LABELLED / "room.csv", data / "room")
    return Corpus(examples, observe_motions([r for r in rows if isinstance(r, Interval)], settings))


def _people(data: Path) -> list[LabelledPerson]:
    if not data.is_dir():
        return read_people(data)
    for needed in ("photos/train.csv", "vcoco/images.json", "room/one-by-one.mp4"):
        if not (data / needed).is_file():
            raise UserError(f"{data} has no {needed}. For photos of your own, name their CSV file.")
    return stanford_people(data / "photos") + vcoco_people(data / "vcoco", ("train", "val"))


def _augmented(observer: Observer, near: list[Example]) -> list[Example]:
    people = [example.person for example in near]
    spoilt = [example for view in SPOILT_VIEWS for example in observer.examples(people, view)]
    upright = [person for person in people if Label("standing") in person.labels]
    toppled = observer.examples(upright[::TOPPLE_EVERY], "toppled")
    found = copy_paste.find_props(near)
    idle = [
        (example.person, copy_paste.beside(example.features.body, found))
        for example in near
        if found and example.person.labels & IDLE
        if example.features and example.features.body.has_pose
    ]
    return [*spoilt, *toppled, *observer.of_views(idle, "beside"), *swapped(near + spoilt)]
