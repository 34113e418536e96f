"""Recognises who is doing what, with what, in one camera's images."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hoi_perception.api import Recogniser, recognise
    from hoi_perception.records import Body, Frame, Interaction, Interactions, Person
    from hoi_perception.util.errors import UserError

__version__ = "0.1.0"
__all__ = [
    "Body",
    "Frame",
    "Interaction",
    "Interactions",
    "Person",
    "Recogniser",
    "UserError",
    "recognise",
]
_MODULES = {"Recogniser": "api", "recognise": "api", "UserError": "util.errors"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `hoi --help` loads neither NumPy nor OpenVINO."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'records')}"), name)
