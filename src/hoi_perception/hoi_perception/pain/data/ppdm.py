"""The JSON that PPDM, QPIC and their successors use, for HICO-DET and for V-COCO."""

import logging
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from hoi_perception.pain.data.dataset import (
    ABSENT,
    COCO_OBJECTS,
    HICO_OBJECTS,
    HICO_VERBS,
    NO_BOX,
    OBJECT_OF_CATEGORY,
    VCOCO_VERBS,
    Dataset,
    TripletRow,
    Triplets,
)
from hoi_perception.pain.data.json_records import Corners, errors_at, record_place

log = logging.getLogger(__name__)


class _Box(BaseModel):
    bbox: Corners
    category_id: int


class _Link(BaseModel):
    subject_id: int
    object_id: int
    category_id: int


class _ImageRecord(BaseModel):
    file_name: str
    annotations: list[_Box]
    hoi_annotation: list[_Link]


def read_ppdm(path: Path, records: list[Any]) -> Dataset:
    """The files do not say which benchmark they are of, but HICO-DET's image names do."""
    is_hico = "HICO" in str(records[0].get("file_name"))
    # HICO-DET counts both its verbs and its pixels from 1.
    first = int(is_hico)
    verbs, objects = (HICO_VERBS, HICO_OBJECTS) if is_hico else (VCOCO_VERBS, COCO_OBJECTS)
    names, rows, dangling = [], [], []
    for index, record in enumerate(records):
        with errors_at(record_place(path, index)):
            image = _ImageRecord.model_validate(record)
        names.append(image.file_name)
        place, boxes = record_place(path, index, image.file_name), range(len(image.annotations))
        with errors_at(place):
            for link in image.hoi_annotation:
                if link.subject_id in boxes and link.object_id in (*boxes, ABSENT):
                    rows.append((index, *_triplet(link, image.annotations, first, len(verbs))))
                else:
                    dangling.append(place)
    if dangling:  # The published training file has some.
        log.warning("left out %d links to no box, the first in %s", len(dangling), dangling[0])
    benchmark: Any = "hico-det" if is_hico else "v-coco"
    return Dataset(path, benchmark, names, verbs, objects, Triplets.from_rows(rows))


def _triplet(link: _Link, boxes: list[_Box], first: int, verbs: int) -> TripletRow:
    verb = link.category_id - first
    if not 0 <= verb < verbs:
        raise ValueError(f"verb {link.category_id} is not within {first} to {verbs + first - 1}")
    human_box = [edge - first for edge in boxes[link.subject_id].bbox]
    if link.object_id == ABSENT:
        return verb, ABSENT, 1, *human_box, *NO_BOX
    target = boxes[link.object_id]
    if target.category_id not in OBJECT_OF_CATEGORY:
        raise ValueError(f"COCO has no category {target.category_id}")
    object_box = [edge - first for edge in target.bbox]
    return verb, OBJECT_OF_CATEGORY[target.category_id], 1, *human_box, *object_box
