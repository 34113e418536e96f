"""Gathers the examples that `hoi train` fits on."""

from dataclasses import dataclass
from pathlib import Path

from hoi_perception.errors import UserError
from hoi_perception.geometry import anatomy
from hoi_perception.labels.files import Interval, read_labels
from hoi_perception.labels.meaning import Label
from hoi_perception.settings import FeatureSettings
from hoi_perception.training import props
from hoi_perception.training.labelled import (
    MODEL_LABELLED,
    LabelledPerson,
    read_people,
    stanford_people,
    vcoco_people,
)
from hoi_perception.training.observing import Example, Observer
from hoi_perception.training.postures import Motions, observe_motions
from hoi_perception.training.swaps import swapped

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
    found = props.find_props(near)
    idle = [
        (example.person, props.beside(example.features.body, found))
        for example in near
        if found and example.person.labels & IDLE
        if example.features and anatomy.has_pose(example.features.body)
    ]
    return [*spoilt, *toppled, *observer.of_views(idle, "beside"), *swapped(near + spoilt)]
