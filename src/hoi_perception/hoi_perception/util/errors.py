"""Errors that the user can fix, and how they are shown. Imports only the standard library."""

import importlib
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from traceback import format_exception
from typing import TYPE_CHECKING, Any

from hoi_perception.util.addresses import without_secrets

if TYPE_CHECKING:
    from pydantic import ValidationError
USER_ERROR = 2
"""The exit code of a process that would only fail again."""


class UserError(Exception):
    """Something the user can put right. Shown as one line that names the cause."""


USERS_TO_MEND = (UserError, OSError, ImportError)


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


def explain(error: Exception) -> str:
    """One line for what the user can put right, else the traceback. Never a password."""
    if isinstance(error, ImportError):
        return (
            f"{error}, in {sys.executable}: install it for that interpreter, or build and launch"
            " with the virtual environment's, as docs/install.md says"
        )
    is_users = isinstance(error, USERS_TO_MEND)
    return without_secrets(str(error) if is_users else "".join(format_exception(error)).rstrip())


def import_extra(module: str, *, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UserError(
            f"{sys.executable} cannot import {module} ({error}): run `./hoi setup {extra}`, "
            f"or install the package's `{extra}` extra"
        ) from error
