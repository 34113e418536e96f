"""The two kinds of label file: photos, and intervals of recordings."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hoi_perception.classes import Label, parse_label
from hoi_perception.geometry import boxes
from hoi_perception.learning.labels.numbers import parse_number, parse_time_s
from hoi_perception.learning.labels.table import Row, read_table
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import storage_files

_BOX = ("x0", "y0", "x1", "y1")
_COLUMNS = {
    "file": ("filename", "path", "photo", "image", "video", "clip", "bag", "recording", "source"),
    "label": ("action", "verb", "class", "activity"),
    "object": (),
    "start_s": ("start", "start time", "start time s", "start sec", "start seconds", "from"),
    "end_s": ("end", "end time", "end time s", "end sec", "end seconds", "to", "stop"),
    "x0": ("xmin", "left"),
    "y0": ("ymin", "top"),
    "x1": ("xmax", "right"),
    "y1": ("ymax", "bottom"),
}


@dataclass(frozen=True, slots=True)
class LabelledPhoto:
    file: Path
    label: Label
    xyxy: Floats | None
    """The person who is meant; None for the largest one."""
    place: str
    """The label file and line, for messages."""


@dataclass(frozen=True, slots=True)
class Interval:
    file: Path
    label: Label
    start_s: float
    """From the recording's first frame."""
    end_s: float
    place: str


def read_labels(path: Path, source: Path | None = None) -> list[LabelledPhoto] | list[Interval]:
    """Intervals if the table has times, else photos.

    Files count from the table's folder, or from `source` if that is the folder that holds them.
    `source` may instead be one recording: then its rows are read, and need not name it.
    """
    rows = read_table(path, _COLUMNS, required="label")
    if not rows:
        raise UserError(f"{path} has a header but no labels")
    located = _locate(rows, path, source)
    if {"start_s", "end_s"} & rows[0].cells.keys():
        return [_interval(row, file) for row, file in located]
    return [_photo(row, file) for row, file in located]


def _locate(rows: list[Row], path: Path, source: Path | None) -> list[tuple[Row, Path]]:
    if "file" not in rows[0].cells:
        if source is None:
            raise UserError(f"{path} has no file column: add one, or name the recording")
        return [(row, source) for row in rows]
    named = [(row, Path(row.text("file").replace("\\", "/"))) for row in rows]
    if source is not None:
        if its_rows := [(row, source) for row, name in named if name.name == source.name]:
            return its_rows
        if not source.is_dir() or storage_files(source):
            raise UserError(f"{path} has no row for {source.name}")
    located = [(row, (source or path.parent) / name) for row, name in named]
    for row, file in located:
        if not file.exists():
            raise row.error(f"there is no {file}")
    return located


def _label(row: Row) -> Label:
    return parse_label(row.text("label"), row.cells.get("object", ""))


def _interval(row: Row, file: Path) -> Interval:
    start_s, end_s = row.parsed("start_s", parse_time_s), row.parsed("end_s", parse_time_s)
    if end_s <= start_s:
        raise row.error(f"it ends at {end_s:g} s, which is not after its start at {start_s:g} s")
    return Interval(file, _label(row), start_s, end_s, row.place)


def _photo(row: Row, file: Path) -> LabelledPhoto:
    xyxy = None
    if any(row.cells.get(column) for column in _BOX):
        xyxy = np.array([row.parsed(column, parse_number) for column in _BOX])
        if (xyxy[2:] <= xyxy[:2]).any():
            raise row.error("the box is empty: x1, y1 is its lower right corner, not its size")
    return LabelledPhoto(file, _label(row), xyxy, row.place)


def labelled_person(people_xyxy: Floats, xyxy: Floats | None) -> int | None:
    """The index of the person who best matches the labelled box, or with no box, the largest."""
    if not len(people_xyxy):
        return None
    if xyxy is None:
        return int(boxes.areas(people_xyxy).argmax())
    overlaps = boxes.iou(xyxy[None], people_xyxy)[0]
    return int(overlaps.argmax()) if overlaps.max() >= boxes.MATCH_IOU else None
