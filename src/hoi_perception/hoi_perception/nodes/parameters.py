"""ROS parameters made from a `Settings` model.

They are dynamically typed and the model converts them, so `10` serves for `10.0` and `0` for `"0"`.
A setting whose default is a list or a mapping is given as YAML or JSON text.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError
from pydantic_core import to_jsonable_python
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from hoi_perception.errors import UserError
from hoi_perception.settings import Settings
from hoi_perception.sources.addresses import without_secrets

Model = TypeVar("Model", bound=Settings)
Secrets = dict[str, str]
"""What each masked value stands for."""


def overrides(values: Mapping[str, Any]) -> list[Parameter]:
    return [Parameter(name, value=_as_parameter(value)) for name, value in values.items()]


def declare(node: Node, model: type[Settings]) -> Secrets:
    """Anybody in the graph can read parameters, so a password in one is masked first."""
    secrets: Secrets = {}
    for name, given in node._parameter_overrides.items():
        if isinstance(given.value, str) and (shown := without_secrets(given.value)) != given.value:
            secrets[shown] = given.value
            node._parameter_overrides[name] = Parameter(name, value=shown)
    declarations: list[Any] = [
        (
            name,
            None if field.is_required() else _as_parameter(field.get_default()),
            ParameterDescriptor(description=field.description or "", dynamic_typing=True),
        )
        for name, field in model.model_fields.items()
    ]
    node.declare_parameters("", declarations)
    return secrets


def read(
    node: Node, model: type[Model], secrets: Secrets, changes: Iterable[Parameter] = ()
) -> Model:
    """The node's settings, as they would be after `changes`."""
    values = {name: node.get_parameter_or(name).value for name in model.model_fields}
    values |= {change.name: change.value for change in changes if change.name in values}
    values |= {name: secrets[text] for name, text in values.items() if str(text) in secrets}
    given = {name: value for name, value in values.items() if value is not None and value != ""}
    try:
        return model.model_validate(
            {name: _as_setting(model, name, value) for name, value in given.items()}
        )
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise UserError(f"parameter {place}: {cause}" if place else cause) from None


def _as_parameter(value: Any) -> Any:
    plain = to_jsonable_python(value)
    return json.dumps(plain, ensure_ascii=False) if isinstance(plain, list | dict) else plain


def _as_setting(model: type[Settings], name: str, value: Any) -> Any:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    is_nested = isinstance(model.model_fields[name].default, tuple | dict | Settings)
    if not (is_nested and isinstance(value, str)):
        return value
    try:
        return yaml.safe_load(value)
    except yaml.YAMLError:
        raise UserError(f"parameter {name}: should be YAML or JSON, not {value!r}") from None
