"""What every annotation format is read into: tables of parallel arrays.

Boxes are x0, y0, x1, y1 in 0-based pixels. `images` columns index `Dataset.names`.
"""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Self

import numpy as np

from hoi_perception.classes import CATEGORIES, normalise_text
from hoi_perception.networks.pain.card import Benchmark
from hoi_perception.util.arrays import Bools, Floats, Ints

ABSENT = -1
NO_BOX = (np.nan,) * 4

TripletRow = tuple[float, ...]
"""Image, verb, object, score, the human's box and the object's: twelve numbers."""
_VCOCO = """
hold_obj stand sit_instr ride_instr walk look_obj hit_instr hit_obj eat_obj eat_instr jump_instr
lay_instr talk_on_phone_instr carry_obj throw_obj catch_obj cut_instr cut_obj run
work_on_computer_instr ski_instr surf_instr skateboard_instr smile drink_instr kick_obj point_instr
read_obj snowboard_instr
"""
_HICO = """
adjust assemble block blow board break brush_with buy carry catch chase check clean control cook cut
cut_with direct drag dribble drink_with drive dry eat eat_at exit feed fill flip flush fly greet
grind groom herd hit hold hop_on hose hug hunt inspect install jump kick kiss lasso launch lick
lie_on lift light load lose make milk move no_interaction open operate pack paint park pay peel pet
pick pick_up point pour pull push race read release repair ride row run sail scratch serve set shear
sign sip sit_at sit_on slide smell spin squeeze stab stand_on stand_under stick stir stop_at
straddle swing tag talk_on teach text_on throw tie toast train turn type_on walk wash watch wave
wear wield zip
"""
VCOCO_VERBS = tuple(_VCOCO.split())
HICO_VERBS = tuple(_HICO.split())
COCO_OBJECTS = tuple(CATEGORIES.values())
HICO_OBJECTS = tuple(name.replace(" ", "_") for name in COCO_OBJECTS)
OBJECT_OF_CATEGORY = {category: index for index, category in enumerate(CATEGORIES)}


@dataclass(frozen=True, slots=True)
class Triplets:
    images: Ints
    verbs: Ints
    objects: Ints
    """`ABSENT` for an action with no object to be seen."""
    scores: Floats
    """1 for annotations."""
    human_xyxy: Floats
    object_xyxy: Floats
    """NaN for an absent object."""

    @classmethod
    def from_rows(cls, rows: Sequence[TripletRow] | Floats) -> Self:
        table = np.array(rows, float).reshape(-1, 12)
        images, verbs, objects = table[:, :3].astype(np.int64).T
        return cls(images, verbs, objects, table[:, 3], table[:, 4:8], table[:, 8:])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The triplets of single images, numbered in this order."""
        columns = {f.name: np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)}
        columns["images"] = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return cls(**columns)

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, rows: Ints | Bools) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))


@dataclass(frozen=True, slots=True)
class People:
    images: Ints
    xyxy: Floats
    is_labelled: Bools
    """False where nobody has recorded what this person does."""

    @classmethod
    def from_rows(cls, rows: Sequence[tuple[float, ...]] | Floats = ()) -> Self:
        """Each row is the image, the box and `is_labelled`."""
        table = np.array(rows, float).reshape(-1, 6)
        return cls(table[:, 0].astype(np.int64), table[:, 1:5], table[:, 5] > 0)


@dataclass(frozen=True, slots=True)
class Dataset:
    file: Path
    benchmark: Benchmark
    names: Sequence[str]
    verbs: Sequence[str]
    objects: Sequence[str]
    triplets: Triplets
    listed: People = field(default_factory=People.from_rows)
    """The people whom the format lists, in its order, whether they act or not."""
    rare: Ints | None = None
    """HICO-DET's rare `classes`, if the format tells of them."""

    def classes(self, triplets: Triplets) -> Ints:
        """One number for each verb and object."""
        return triplets.verbs * (len(self.objects) + 1) + triplets.objects + 1

    def people(self) -> People:
        """Everyone, once each. The order decides who gets a prediction that overlaps nobody."""
        acting, listed = self.triplets, self.listed
        rows = np.vstack(
            [
                np.column_stack([listed.images, listed.xyxy, listed.is_labelled]),
                np.column_stack([acting.images, acting.human_xyxy, np.ones(len(acting))]),
            ]
        )
        return People.from_rows(rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])])

    def subset(self, images: Ints) -> Self:
        renumbered = np.full(len(self.names), -1)
        renumbered[images] = np.arange(len(images))
        triplets = replace(self.triplets, images=renumbered[self.triplets.images])
        listed = renumbered[self.listed.images]
        kept = listed >= 0
        return replace(
            self,
            names=[self.names[index] for index in images],
            triplets=triplets[triplets.images >= 0],
            listed=People(listed[kept], self.listed.xyxy[kept], self.listed.is_labelled[kept]),
        )


class Numbering(dict[str, int]):
    """Each name's index, however it is spelt: `Cell phone` is `cell_phone`.

    A name that is new is added if the numbering is open, and raises ValueError if not.
    """

    def __init__(self, kind: str, names: Sequence[str], is_open: bool = False) -> None:
        super().__init__({normalise_text(name): index for index, name in enumerate(names)})
        self.names, self._kind, self._is_open = list(names), kind, is_open

    def __missing__(self, name: str) -> int:
        key = normalise_text(name)
        if key not in self:
            if not (key and self._is_open):
                close = difflib.get_close_matches(key, self.names, 1)
                guess = "".join(f"; did you mean {other}?" for other in close)
                raise ValueError(f"the data set has no {self._kind} {name!r}{guess}")
            self[key] = len(self.names)
            self.names.append(key)
        self[name] = self[key]
        return self[key]
