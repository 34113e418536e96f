"""The two kinds of label file: photos, and intervals of recordings."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hoi_perception.classes import Label, normalise_text, parse_label
from hoi_perception.geometry import boxes
from hoi_perception.learning.labels.numbers import parse_number, parse_time_s
from hoi_perception.learning.labels.table import Row, read_table
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import storage_files

_BOX = ("x0", "y0", "x1", "y1")
_TIMES = ("start_s", "end_s")
_HOURS = re.compile(r"(\d+):(\d\d?):(\d\d(?:[.,]\d+)?)")
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}
FOOTAGE = Label("footage")
"""Marks time that is scored, for every class."""
_COLUMNS = {
    "file": ("filename", "path", "photo", "image", "video", "clip", "bag", "recording", "source"),
    "label": ("action", "verb", "class", "activity"),
    "object": (),
    "start_s": ("start", "start time", "start time s", "start sec", "start seconds", "from"),
    "end_s": ("end", "end time", "end time s", "end sec", "end seconds", "to", "stop"),
    "sure": (),
    "person": ("person id", "who"),
    "subject": (),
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
    is_sure: bool = True
    """If not, the label's class is neither right nor wrong during the interval."""
    person: str | None = None
    """Which of the recording's people it is about, by any name. None for anybody."""
    subject: str | None = None
    """Who was filmed. Recordings of one subject are not independent of each other."""


def read_labels(path: Path, source: Path | None = None) -> list[LabelledPhoto] | list[Interval]:
    """Intervals if the table has times, else photos.

    Files count from the table's folder, or from `source` if that is the folder that holds them.
    `source` may instead be one recording: then its rows are read, and need not name it.
    """
    rows = read_table(path, _COLUMNS, required="label")
    if not rows:
        raise UserError(f"{path} has a header but no labels")
    located = _locate(rows, path, source)
    if rows[0].cells.keys() & _TIMES:
        _refuse_times_of_day(rows)
        intervals = [_interval(row, file) for row, file in located]
        _refuse_fractions_of_days(intervals)
        return intervals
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
    sure = row.cells.get("sure") or "yes"
    if (is_sure := _ANSWERS.get(normalise_text(sure))) is None:
        raise row.error(f"sure: write yes or no, not {sure!r}")
    person, subject = (
        normalise_text(row.cells.get(column, "")) or None for column in ("person", "subject")
    )
    return Interval(file, _label(row), start_s, end_s, row.place, is_sure, person, subject)


def _refuse_times_of_day(rows: list[Row]) -> None:
    """A spreadsheet takes `1:05` for a time of day, and saves it as `1:05:00`.

    One time with hours and with seconds shows that the table's times do have hours.
    """
    clocks = [
        (row, column, clock)
        for row in rows
        for column in _TIMES
        if (clock := _HOURS.fullmatch(row.cells.get(column, "")))
    ]
    if any(clock[3].strip("0.,") for *_, clock in clocks):
        return
    for row, column, clock in clocks:
        first, second = int(clock[1]), int(clock[2])
        if first or second:
            raise row.error(
                f"{column}: {clock[0]!r} is ambiguous, because a spreadsheet turns"
                f" {first}:{second:02} into it: write {first}m {second}s or {first}h {second}m"
            )


def _refuse_fractions_of_days(intervals: list[Interval]) -> None:
    """In a cell that is formatted as a number, that time of day is saved as 0.0451389."""
    times = np.array([(each.start_s, each.end_s) for each in intervals])
    minutes = times * 24 * 60
    if (
        times.max() < 1
        and np.allclose(minutes, minutes.round(), 0, 0.01)
        and (times.round(3) != times).any()
    ):
        raise UserError(
            f"{intervals[0].place}: every time is under a second, as when a spreadsheet saves 1:05"
            " as a fraction of a day: write times as 1m 5s"
        )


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
