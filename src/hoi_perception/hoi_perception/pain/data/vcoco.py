"""The official V-COCO files, whose ids point into COCO's instances."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from hoi_perception.pain.data.dataset import (
    ABSENT,
    COCO_OBJECTS,
    NO_BOX,
    OBJECT_OF_CATEGORY,
    VCOCO_VERBS,
    Dataset,
    Numbering,
    People,
    TripletRow,
    Triplets,
)
from hoi_perception.pain.data.json_records import Corners, errors_at, read_json, record_place
from hoi_perception.util.errors import UserError

PERSON = OBJECT_OF_CATEGORY[1]
Instances = dict[int, tuple[int, int, Corners]]
"""By annotation id: image, object and box."""


class _Action(BaseModel):
    action_name: str
    role_name: list[str]
    image_id: list[int]
    ann_id: list[int]
    label: list[int]
    role_object_id: list[int]


class _Image(BaseModel):
    id: int
    file_name: str
    width: int
    height: int


class _Instance(BaseModel):
    id: int
    image_id: int
    category_id: int
    bbox: Corners
    area: float
    ignore: bool = False


class _Coco(BaseModel):
    images: list[_Image]
    annotations: list[_Instance]


def read_vcoco(path: Path, records: list[Any], instances_file: Path | None) -> Dataset:
    if instances_file is None:
        raise UserError(f"{path} holds no boxes: add --instances instances_vcoco_all_2014.json")
    actions = []
    for index, record in enumerate(records):
        with errors_at(record_place(path, index)):
            actions.append(_Action.model_validate(record))
    with errors_at(instances_file):
        coco = _Coco.model_validate(read_json(instances_file))
        names, instances = _read_instances(coco, sorted(set(actions[0].image_id)))
    rows = []
    for index, action in enumerate(actions):
        with errors_at(record_place(path, index, action.action_name)):
            rows += _triplets(action, instances)
    labelled = set(actions[0].ann_id)
    listed = [
        (image, *box, identity in labelled)
        for identity, (image, kind, box) in instances.items()
        if kind == PERSON
    ]
    triplets, people = Triplets.from_rows(rows), People.from_rows(listed)
    return Dataset(path, "v-coco", names, VCOCO_VERBS, COCO_OBJECTS, triplets, people)


def _read_instances(coco: _Coco, image_ids: list[int]) -> tuple[list[str], Instances]:
    """Boxes as the official evaluator cleans them."""
    images = {image.id: image for image in coco.images}
    if lacking := set(image_ids) - images.keys():
        raise ValueError(f"it lacks {len(lacking)} of the split's images, such as {min(lacking)}")
    indices = {identity: index for index, identity in enumerate(image_ids)}
    instances: Instances = {}
    for each in coco.annotations:
        if each.image_id not in indices or each.ignore or each.area <= 0:
            continue
        if each.category_id not in OBJECT_OF_CATEGORY:
            raise ValueError(f"annotation {each.id}: COCO has no category {each.category_id}")
        image, (x, y, width, height) = images[each.image_id], each.bbox
        x0, x1 = (min(max(edge, 0), image.width - 1) for edge in (x, x + max(width - 1, 0)))
        y0, y1 = (min(max(edge, 0), image.height - 1) for edge in (y, y + max(height - 1, 0)))
        if x1 > x0 and y1 > y0:
            kind = OBJECT_OF_CATEGORY[each.category_id]
            instances[each.id] = indices[each.image_id], kind, (x0, y0, x1, y1)
    return [images[identity].file_name for identity in image_ids], instances


def _triplets(action: _Action, instances: Instances) -> list[TripletRow]:
    people, roles = len(action.ann_id), len(action.role_name)
    if len(action.label) != people or len(action.role_object_id) != roles * people:
        raise ValueError("ann_id, label and role_object_id do not agree in length")
    ids = np.reshape(action.role_object_id, (roles, people))[:, np.equal(action.label, 1)]
    verbs = Numbering("verb", VCOCO_VERBS)
    role_ids = dict(zip(action.role_name[1:], ids[1:], strict=True)) or {"": 0 * ids[0]}
    rows: list[TripletRow] = []
    for role, targets in role_ids.items():
        verb = verbs[f"{action.action_name} {role}"]
        for person, target in zip(ids[0].tolist(), targets.tolist(), strict=True):
            if lacking := {person, target or person} - instances.keys():
                raise ValueError(f"the instances hold no usable annotation {min(lacking)}")
            image, _, human_box = instances[person]
            _, kind, object_box = instances[target] if target else (image, ABSENT, NO_BOX)
            rows.append((image, verb, kind, 1, *human_box, *object_box))
    return rows
