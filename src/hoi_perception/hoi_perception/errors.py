"""The one exception that users see, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """Something the user can put right. Shown as one line that names the cause."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """With the name that was probably meant, or else all that there are."""
    names = sorted(known)
    if close := get_close_matches(name, names, n=1):
        return f"there is no {kind} {name!r}; did you mean {close[0]!r}?"
    return f"there is no {kind} {name!r}; known: {', '.join(map(repr, names)) or 'none'}"


def first_fault(error: "ValidationError") -> tuple[str, str]:
    """Its place, which is empty if it concerns the whole, and its cause."""
    first = error.errors(include_input=False)[0]
    return place_of(first["loc"]), first["msg"].removeprefix("Value error, ")


def place_of(keys: Iterable[str | int]) -> str:
    """Such as `robot.rules[2].zone`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")
