"""The JSON of Frederic Zhang's `hicodet`, and of his V-COCO triplets, which have its layout."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import AliasChoices, BaseModel, Field

from hoi_perception.pain.data.dataset import (
    COCO_OBJECTS,
    VCOCO_VERBS,
    Dataset,
    Numbering,
    TripletRow,
    Triplets,
)
from hoi_perception.pain.data.json_records import Box, errors_at, record_place


class _File(BaseModel):
    annotation: list[Any] = Field(validation_alias=AliasChoices("annotation", "annotations"))
    filenames: list[str]
    verbs: list[str]
    objects: list[str]
    correspondence: list[tuple[int, int, int]] | None = None
    """Class, object and verb. Only HICO-DET has them."""
    rare: list[int] = []


class _ImageRecord(BaseModel):
    boxes_h: list[Box]
    boxes_o: list[Box]
    verb: list[int]
    object: list[int]


def read_hicodet(path: Path, content: dict[str, Any]) -> Dataset:
    with errors_at(path):
        file = _File.model_validate(content)
        if len(file.annotation) != len(file.filenames):
            raise ValueError("annotation and filenames differ in length")
    rows = []
    for index, (name, record) in enumerate(zip(file.filenames, file.annotation, strict=True)):
        with errors_at(record_place(path, index, name)):
            rows += _triplets(index, _ImageRecord.model_validate(record), file)
    triplets = Triplets.from_rows(rows)
    if file.correspondence is None:
        with errors_at(path):
            return _as_vcoco(path, file, triplets)
    # HICO-DET counts pixels from 1.
    triplets = replace(
        triplets, human_xyxy=triplets.human_xyxy - 1, object_xyxy=triplets.object_xyxy - 1
    )
    dataset = Dataset(path, "hico-det", file.filenames, file.verbs, file.objects, triplets)
    rare = [
        (0, verb, kind, *[0] * 9) for hoi, kind, verb in file.correspondence if hoi in file.rare
    ]
    return replace(dataset, rare=dataset.classes(Triplets.from_rows(rare)))


def _triplets(index: int, image: _ImageRecord, file: _File) -> list[TripletRow]:
    columns = image.verb, image.object, image.boxes_h, image.boxes_o
    if not len(image.verb) == len(image.object) == len(image.boxes_h) == len(image.boxes_o):
        raise ValueError("boxes_h, boxes_o, verb and object differ in length")
    for kind, names in (("verb", file.verbs), ("object", file.objects)):
        if wrong := [number for number in getattr(image, kind) if not 0 <= number < len(names)]:
            raise ValueError(f"{kind} {wrong[0]} is not within 0 to {len(names) - 1}")
    return [
        (index, verb, kind, 1, *human_box, *object_box)
        for verb, kind, human_box, object_box in zip(*columns, strict=True)
    ]


def _as_vcoco(path: Path, file: _File, triplets: Triplets) -> Dataset:
    verbs, objects = Numbering("verb", VCOCO_VERBS), Numbering("object", COCO_OBJECTS)
    triplets = replace(
        triplets,
        verbs=np.array([verbs[file.verbs[index]] for index in triplets.verbs], np.int64),
        objects=np.array([objects[file.objects[index]] for index in triplets.objects], np.int64),
    )
    return Dataset(path, "v-coco", file.filenames, VCOCO_VERBS, COCO_OBJECTS, triplets)
