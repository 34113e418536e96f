"""A query's rows as CSV or JSON."""

import csv
import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from math import isnan
from typing import Any, TextIO

_TIMES = {"start_s": "start", "end_s": "end"}
_FORMULA_STARTS = tuple("=+-@＝＋－＠")  # noqa: RUF001


def write_json(fields: Sequence[str], rows: Iterable[Sequence[Any]], out: TextIO) -> None:
    names = [_TIMES.get(field, field) for field in fields]
    records = (dict(zip(names, map(_plain, fields, row), strict=True)) for row in rows)
    encode = json.JSONEncoder(ensure_ascii=False).encode
    out.write("[")
    out.writelines(f"{',' * bool(index)}\n  {encode(each)}" for index, each in enumerate(records))
    out.write("\n]\n")


def write_csv(fields: Sequence[str], rows: Iterable[Sequence[Any]], out: TextIO) -> None:
    writer = csv.writer(out)
    writer.writerow(_as_cell(_TIMES.get(field, field)) for field in fields)
    writer.writerows(map(_as_cell, map(_plain, fields, row)) for row in rows)


def _plain(field: str, value: Any) -> Any:
    if field in _TIMES:
        return datetime.fromtimestamp(value).astimezone().isoformat(timespec="milliseconds")
    if isinstance(value, float):
        return None if isnan(value) else round(value, 3)
    return None if value == "" else value


def _as_cell(value: Any) -> Any:
    """An apostrophe stops a spreadsheet from running a name as a formula."""
    if isinstance(value, tuple):
        return "; ".join(map(_as_cell, value))
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
