"""The launch files by name, and their arguments from text."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from hoi_bringup.launching.processes import Plan
from hoi_bringup.launching.settings import (
    Launch,
    OneCamera,
    RealSense,
    Replay,
    TwoCameras,
    WholeSite,
    known,
)
from hoi_perception.errors import UserError, first_fault

LAUNCHES: dict[str, type[Launch]] = {
    "one_camera": OneCamera,
    "two_cameras": TwoCameras,
    "realsense": RealSense,
    "site": WholeSite,
    "replay": Replay,
}


def plan_launch(name: str, arguments: Mapping[str, str]) -> Plan:
    """An empty argument counts as not given."""
    launch = LAUNCHES[known("launch file", name, LAUNCHES)]
    given = {known("argument", key, launch.model_fields): text for key, text in arguments.items()}
    try:
        return launch.model_validate({key: text for key, text in given.items() if text}).plan()
    except ValidationError as error:
        key, cause = first_fault(error)
        is_missing = error.errors()[0]["type"] == "missing"
        raise UserError(f"{key}:=... is needed" if is_missing else f"{key}: {cause}") from None


def meanings(name: str) -> dict[str, str]:
    """Each argument's description, with its default."""
    fields = LAUNCHES[known("launch file", name, LAUNCHES)].model_fields
    return {
        key: f"{field.description}{_default(field.default, field.is_required())}"
        for key, field in reversed(fields.items())
    }


def _default(value: Any, is_required: bool) -> str:
    if is_required or value is None:
        return " Required." if is_required else ""
    return f" Default: {str(value).lower() if isinstance(value, bool) else value}."
