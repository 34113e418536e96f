"""The labelled people in the training photos."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from hoi_perception.classes import BENCHMARK_VERBS, IGNORE, Label
from hoi_perception.learning.labels.files import LabelledPhoto, read_labels
from hoi_perception.util.errors import UserError

MODEL_LABELLED = Path(__file__).parent / "model_labelled"
OTHER_POSTURE = Label("other posture")
"""Lying, kneeling or squatting."""

# V-COCO's "drink" includes people who only hold the cup.
_VCOCO_VERBS = BENCHMARK_VERBS | {"drink_instr": "holding or drinking"}
_VCOCO_WITHOUT_OBJECT = {"eat obj": "eating", "eat instr": "eating", "lay instr": "lying"}
_VCOCO_POSTURES = {
    "sit": Label("sitting"),
    "stand": Label("standing"),
    "walk": Label("standing"),  # One photo cannot show walking, only that the person is upright.
    "lay": Label("lying"),
}


@dataclass(frozen=True)
class LabelledPerson:
    file: Path
    xyxy: tuple[float, ...] | None
    """None for the largest person."""
    labels: frozenset[Label]


def read_people(table: Path) -> list[LabelledPerson]:
    """Rows with the same photo and box are one person. A posture says nothing of interactions."""
    labels = defaultdict(set)
    for row in _photo_rows(table):
        labels[row.file, None if row.xyxy is None else tuple(row.xyxy.tolist())].add(row.label)
    return [
        LabelledPerson(*person, frozenset(own))
        for person, own in labels.items()
        if Label(IGNORE) not in own and not all(label.is_posture for label in own)
    ]


def stanford_people(photos: Path) -> list[LabelledPerson]:
    """The training photos of Stanford 40, with our model-labelled postures and held objects."""
    added = defaultdict(set)
    for row in _photo_rows(MODEL_LABELLED / "photos.csv", photos):
        added[row.file].add(row.label)
    return [
        replace(person, labels=person.labels | added[person.file])
        for person in read_people(photos / "train.csv")
    ]


def vcoco_people(folder: Path, splits: Iterable[str]) -> list[LabelledPerson]:
    people = []
    for image in json.loads((folder / "images.json").read_bytes()):
        if image["split"] not in splits:
            continue
        labels: dict[tuple[float, ...], set[Label]] = defaultdict(set)
        for triplet in image["triplets"]:
            verb = _VCOCO_VERBS.get(triplet["verb"].replace(" ", "_"), triplet["verb"])
            bare = _VCOCO_WITHOUT_OBJECT.get(triplet["verb"])
            label = Label(bare) if bare else Label(verb, triplet["object"])
            labels[tuple(triplet["human"])].add(label)
        # Postures come without boxes, so they are known only for a person who is alone.
        actions = list(image.get("official_actions_by_person_ann_id", {}).values())
        alone = actions[0] if len(actions) == len(labels) == 1 else ()
        postures = {_VCOCO_POSTURES[action] for action in alone if action in _VCOCO_POSTURES}
        file = folder / "images" / image["file_name"]
        people += [
            LabelledPerson(file, box, frozenset(own | postures)) for box, own in labels.items()
        ]
    return people


def _photo_rows(table: Path, folder: Path | None = None) -> list[LabelledPhoto]:
    photos = [row for row in read_labels(table, folder) if isinstance(row, LabelledPhoto)]
    if not photos:
        raise UserError(f"{table} labels times, not photos: use `hoi teach` on a recording")
    return photos
