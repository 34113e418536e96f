"""Settings to and from ROS parameters' values. Launch files use this too, so it imports no ROS."""

import json
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from hoi_perception.util.user_yaml import load_yaml


def as_parameter(value: Any) -> Any:
    """ROS has no nested values, so a list or a mapping becomes JSON text."""
    plain = to_jsonable_python(value)
    return json.dumps(plain, ensure_ascii=False) if isinstance(plain, list | dict) else plain


def as_setting(model: type[BaseModel], name: str, value: Any) -> Any:
    """What the model can convert to its field's type, whichever type YAML guessed."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, str) and is_nested(model.model_fields[name].annotation):
        return load_yaml(value, f"parameter {name}")
    return value


def is_nested(annotation: Any) -> bool:
    kind = get_origin(annotation) or annotation
    is_container = isinstance(kind, type) and issubclass(kind, tuple | list | dict | BaseModel)
    return is_container or any(map(is_nested, get_args(annotation)))
