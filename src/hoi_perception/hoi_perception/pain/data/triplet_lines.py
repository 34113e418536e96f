"""Our own format, for annotations and predictions alike: one record of named triplets an image."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Generic, NotRequired, TypeVar

from pydantic import AliasChoices, Field, TypeAdapter
from typing_extensions import TypedDict

from hoi_perception.classes import normalise_text
from hoi_perception.pain.data.dataset import (
    ABSENT,
    COCO_OBJECTS,
    NO_BOX,
    VCOCO_VERBS,
    Dataset,
    Numbering,
    TripletRow,
    Triplets,
)
from hoi_perception.pain.data.json_records import Box, errors_at
from hoi_perception.util.errors import UserError

Kind = TypeVar("Kind")
_AnyBox = tuple[float, float, float, float]


class _Annotated(TypedDict):
    human_box: Annotated[Box, Field(validation_alias=AliasChoices("human_box", "human"))]
    verb: str
    object: str | None
    object_box: Box | None


class _Predicted(TypedDict):
    human_box: _AnyBox
    verb: str
    object: NotRequired[str | None]
    object_box: _AnyBox | None
    score: float


class Record(TypedDict, Generic[Kind]):
    image: Annotated[str, Field(validation_alias=AliasChoices("image", "file_name"), min_length=1)]
    triplets: list[Kind]
    split: NotRequired[str]


ANNOTATED = TypeAdapter(Record[_Annotated])
PREDICTED = TypeAdapter(Record[_Predicted])


def read_lines(path: Path, kind: TypeAdapter[Any]) -> Iterator[tuple[str, Record[Any]]]:
    """Each record with its place. A prediction file has a million triplets, so it is streamed."""
    with errors_at(path), path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, start=1):
            if not line.isspace():
                with errors_at(place := f"{path}, line {number}"):
                    record = kind.validate_json(line)
                yield place, record


def rows_of(
    place: str, record: Record[Any], image: int, verbs: Numbering, objects: Numbering
) -> list[TripletRow]:
    try:
        return [
            (
                image,
                verbs[each["verb"]],
                objects[each["object"]] if each["object_box"] and each.get("object") else ABSENT,
                each.get("score", 1),
                *each["human_box"],
                *(each["object_box"] or NO_BOX),
            )
            for each in record["triplets"]
        ]
    except ValueError as error:
        raise UserError(f"{place}: {error}") from None


def line_of(name: str, triplets: Triplets, verbs: Sequence[str], objects: Sequence[str]) -> str:
    columns = (
        triplets.human_xyxy.astype(float).round(2),
        triplets.object_xyxy.astype(float).round(2),
        triplets.verbs,
        triplets.objects,
        triplets.scores,
    )
    records = [
        {
            "human_box": human_box,
            "object_box": None if math.isnan(object_box[0]) else object_box,
            "verb": verbs[verb],
            "object": None if kind == ABSENT else objects[kind],
            "score": float(f"{score:.6g}"),
        }
        for human_box, object_box, verb, kind, score in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]
    return json.dumps({"image": name, "triplets": records}) + "\n"


def read_own(path: Path, records: Iterable[tuple[str, Record[Any]]], split: str | None) -> Dataset:
    """A file that uses only V-COCO's roles is a part of V-COCO, and is scored as one."""
    records = list(records)
    used = {normalise_text(each["verb"]) for _, record in records for each in record["triplets"]}
    is_vcoco = used <= set(map(normalise_text, VCOCO_VERBS)) and any(" " in verb for verb in used)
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
