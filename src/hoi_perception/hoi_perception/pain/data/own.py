"""A user's own pictures, annotated in the format of `triplet_lines`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hoi_perception.errors import UserError
from hoi_perception.labels.meaning import plain
from hoi_perception.pain.data.dataset import Dataset, Triplets
from hoi_perception.pain.data.names import COCO_OBJECTS, VCOCO_VERBS, Numbering
from hoi_perception.pain.data.triplet_lines import Record, rows_of


def read_own(path: Path, records: Iterable[tuple[str, Record[Any]]], split: str | None) -> Dataset:
    """A file that speaks only of V-COCO's roles is a part of V-COCO, and is scored as one."""
    records = list(records)
    used = {plain(each["verb"]) for _, record in records for each in record["triplets"]}
    is_vcoco = used <= set(map(plain, VCOCO_VERBS)) and any(" " in verb for verb in used)
    verbs = Numbering("verb", VCOCO_VERBS if is_vcoco else sorted(used - {""}))
    objects = Numbering("object", COCO_OBJECTS, is_open=True)
    splits = set(split.replace(",", " ").split()) if split else set()
    if unknown := splits - {record.get("split") for _, record in records}:
        raise UserError(f"{path} has no record whose split is {min(unknown)}")
    names: dict[str, int] = {}
    rows = []
    for place, record in records:
        if any(each["object_box"] and not each["object"] for each in record["triplets"]):
            raise UserError(f"{place}: an object_box needs the object's name")
        name = record["image"].replace("\\", "/")
        if name in names:
            raise UserError(f"{place}: {name} has a record already")
        its_rows = rows_of(place, record, len(names), verbs, objects)
        if not splits or record.get("split") in splits:
            names[name] = len(names)
            rows += its_rows
    benchmark: Any = "v-coco" if is_vcoco else "own"
    return Dataset(path, benchmark, [*names], verbs.names, objects.names, Triplets.from_rows(rows))
