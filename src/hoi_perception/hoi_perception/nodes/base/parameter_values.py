"""A setting as the value of a ROS parameter. Launch files use this too, so it imports no ROS."""

import json
from typing import Any

from pydantic_core import to_jsonable_python


def as_parameter(value: Any) -> Any:
    """ROS has no nested values, so a list or a mapping becomes JSON text."""
    plain = to_jsonable_python(value)
    return json.dumps(plain, ensure_ascii=False) if isinstance(plain, list | dict) else plain
