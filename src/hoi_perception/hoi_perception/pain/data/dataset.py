"""What every annotation format is read into: tables of parallel arrays.

Boxes are x0, y0, x1, y1 in 0-based pixels. `pictures` columns index `Dataset.names`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Self

import numpy as np

from hoi_perception.networks.pain.card import Benchmark
from hoi_perception.util.arrays import Bools, Floats, Ints

ABSENT = -1
NO_BOX = (np.nan,) * 4

TripletRow = tuple[float, ...]
"""Picture, verb, object, score, the human's box and the object's: twelve numbers."""


@dataclass(frozen=True, slots=True)
class Triplets:
    pictures: Ints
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
        pictures, verbs, objects = table[:, :3].astype(np.int64).T
        return cls(pictures, verbs, objects, table[:, 3], table[:, 4:8], table[:, 8:])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The triplets of single pictures, numbered in this order."""
        columns = {f.name: np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)}
        columns["pictures"] = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return cls(**columns)

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, rows: Ints | Bools) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))


@dataclass(frozen=True, slots=True)
class People:
    pictures: Ints
    xyxy: Floats
    is_labelled: Bools
    """False where nobody has recorded what this person does."""

    @classmethod
    def from_rows(cls, rows: Sequence[tuple[float, ...]] | Floats = ()) -> Self:
        """Each row is the picture, the box and `is_labelled`."""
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
                np.column_stack([listed.pictures, listed.xyxy, listed.is_labelled]),
                np.column_stack([acting.pictures, acting.human_xyxy, np.ones(len(acting))]),
            ]
        )
        return People.from_rows(rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])])

    def subset(self, pictures: Ints) -> Self:
        renumbered = np.full(len(self.names), -1)
        renumbered[pictures] = np.arange(len(pictures))
        triplets = replace(self.triplets, pictures=renumbered[self.triplets.pictures])
        listed = renumbered[self.listed.pictures]
        kept = listed >= 0
        return replace(
            self,
            names=[self.names[index] for index in pictures],
            triplets=triplets[triplets.pictures >= 0],
            listed=People(listed[kept], self.listed.xyxy[kept], self.listed.is_labelled[kept]),
        )
