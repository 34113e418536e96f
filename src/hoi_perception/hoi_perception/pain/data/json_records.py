"""JSON from outside, checked record by record so that an error names the file and record."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, FiniteFloat, ValidationError

from hoi_perception.util.errors import UserError, first_error

Corners = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


def _in_order(box: Corners) -> Corners:
    if box[2] < box[0] or box[3] < box[1]:
        raise ValueError("a box is x0, y0, x1, y1: its last two numbers are a corner, not a size")
    return box


Box = Annotated[Corners, AfterValidator(_in_order)]


@contextmanager
def errors_at(place: object) -> Iterator[None]:
    """Turns a ValueError into one line that starts with the place."""
    try:
        yield
    except ValidationError as error:
        raise UserError(": ".join(filter(None, (str(place), *first_error(error))))) from None
    except UnicodeDecodeError:
        raise UserError(f"{place} is not JSON in UTF-8") from None
    except json.JSONDecodeError as error:
        raise UserError(f"{place} is not valid JSON: {error}") from None
    except ValueError as error:
        raise UserError(f"{place}: {error}") from None


def read_json(path: Path) -> Any:
    with errors_at(path):
        return json.loads(path.read_text(encoding="utf-8-sig"))


def record_place(path: Path, index: int, name: object = None) -> str:
    return f"{path}, record {index + 1}" + (f" ({name})" if name else "")
