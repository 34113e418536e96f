"""Imports what is installed only on request."""

import importlib
import sys
from typing import Any

from hoi_perception.errors import UserError


def import_extra(module: str, *, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UserError(
            f"{sys.executable} cannot import {module} ({error}): run `./hoi setup {extra}`, "
            f"or install the package's `{extra}` extra"
        ) from error
