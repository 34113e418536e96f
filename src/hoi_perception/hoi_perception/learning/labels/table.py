"""The one reader for CSV that users write, whichever spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from hoi_perception.learning.labels.numbers import decimal_mark
from hoi_perception.util.errors import UserError

DELIMITERS = ",;\t|"
HEADER_WITHIN_ROWS = 20
"""A title and notes may stand above the header."""

Columns = Mapping[str, Sequence[str]]
"""Each column's name, and the other headings that mean it."""
Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    """The file and the line, for messages."""
    cells: Mapping[str, str]
    """The known columns that the table has."""
    decimal_comma: bool

    def error(self, cause: str) -> UserError:
        return UserError(f"{self.place}: {cause}")

    def text(self, column: str) -> str:
        if not self.cells.get(column):
            raise self.error(f"{column} is empty")
        return self.cells[column]

    def parsed(self, column: str, parse: Callable[[str, bool], Value]) -> Value:
        try:
            return parse(self.text(column), self.decimal_comma)
        except ValueError as error:
            raise self.error(f"{column}: {error}") from None


def read_table(path: Path, columns: Columns, required: str) -> list[Row]:
    """The rows below the header, which is the first row with the `required` column and another."""
    # Bytes that are not UTF-8 do no harm in a column of remarks, so only used cells are checked.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    names = {_key(other): name for name, others in columns.items() for other in (name, *others)}
    for delimiter in DELIMITERS:
        for start, headings in islice(_records(path, text, delimiter), HEADER_WITHIN_ROWS):
            header = [names.get(_key(heading)) for heading in headings]
            known = [name for name in header if name]
            if required not in known or len(known) < 2:
                continue
            if twice := [name for name in known if known.count(name) > 1]:
                raise UserError(f"{path}, line {start}: two columns give the {twice[0]}")
            body = {
                line: cells
                for line, cells in _records(path, text, delimiter, strict=True)
                if line > start and cells != headings
            }
            decimal_comma = _has_decimal_commas(body.values(), delimiter)
            return [
                _row(f"{path}, line {line}", header, cells, decimal_comma)
                for line, cells in body.items()
            ]
    raise UserError(
        f"{path} has no header row: it needs the column {required}, more of "
        f"{', '.join(name for name in columns if name != required)}, and to be CSV in UTF-8"
    )


def _has_decimal_commas(rows: Iterable[list[str]], delimiter: str) -> bool:
    """Decided by the table's unambiguous numbers, or else by a semicolon delimiter."""
    marks = {decimal_mark(cell) for row in rows for cell in row} - {None}
    return marks == {","} or (delimiter == ";" and marks != {"."})


def _records(
    path: Path, text: str, delimiter: str, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds something, with the line on which it starts.

    Unless `strict`, a quote that is never closed swallows the rows after it.
    """
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells) and not cells[0].startswith("# "):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {line}: a stray quote, or not CSV: {error}") from None


def _row(place: str, header: Sequence[str | None], cells: list[str], decimal_comma: bool) -> Row:
    padded = cells + [""] * len(header)
    row = Row(place, {n: c for n, c in zip(header, padded, strict=False) if n}, decimal_comma)
    if any(cells[len(header) :]):
        raise row.error("more cells than the header has; put quotes around a cell with a comma")
    for name, cell in row.cells.items():
        if "\N{REPLACEMENT CHARACTER}" in cell:
            raise row.error(f"{name} is not UTF-8 text; save the file as CSV UTF-8")
    return row


def _key(heading: str) -> str:
    """`Start (s)` and `start_s` are one heading."""
    return re.sub(r"[\s_()\[\].:-]", "", heading.casefold())
