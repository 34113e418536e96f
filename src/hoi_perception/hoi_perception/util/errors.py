"""Errors that the user can fix, and how they are shown. Imports only the standard library."""

import importlib
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from traceback import format_exception
from typing import TYPE_CHECKING, Any

from hoi_perception.util.addresses import redact_secrets

if TYPE_CHECKING:
    from pydantic import ValidationError
USER_ERROR_EXIT_CODE = 2
"""The exit code of a process that would only fail again."""


class UserError(Exception):
    """An error that the user can fix. Shown as one line that names the cause."""


USER_ERRORS = (UserError, OSError, ImportError)


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """A message that suggests the closest known name, or else lists them all."""
    names = sorted(known)
    if close := get_close_matches(name, names, n=1):
        return f"there is no {kind} {name!r}; did you mean {close[0]!r}?"
    return f"there is no {kind} {name!r}; known: {', '.join(map(repr, names)) or 'none'}"


def first_error(error: "ValidationError") -> tuple[str, str]:
    """The first error's key path (empty for the whole model) and its message."""
    first = error.errors(include_input=False)[0]
    return key_path(first["loc"]), first["msg"].removeprefix("Value error, ")


def key_path(keys: Iterable[str | int]) -> str:
    """Such as `robot.rules[2].zone`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")


def error_message(error: Exception) -> str:
    """One line for an error that the user can fix, else the traceback. Never a password."""
    if isinstance(error, ImportError):
        return (
            f"{error}, in {sys.executable}: install it for that interpreter, or build and launch"
            " with the virtual environment's, as docs/install.md says"
        )
    is_user_error = isinstance(error, USER_ERRORS)
    return redact_secrets(
        str(error) if is_user_error else "".join(format_exception(error)).rstrip()
    )


def import_extra(module: str, *, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UserError(
            f"{sys.executable} cannot import {module} ({error}): run `./hoi setup {extra}`, "
            f"or install the package's `{extra}` extra"
        ) from error
