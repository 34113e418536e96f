"""ROS parameters made from a `Settings` model.

They are dynamically typed and the model converts them, so `10` serves for `10.0` and `0` for `"0"`.
A setting that is a list or a mapping is given as YAML or JSON text, or as in a ROS parameter file.
"""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, Generic, TypeVar

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from hoi_perception.nodes.base.parameter_values import as_parameter, as_setting, is_nested
from hoi_perception.settings import Settings
from hoi_perception.util.addresses import redact_secrets
from hoi_perception.util.errors import UserError, first_error

Model = TypeVar("Model", bound=Settings)
_Secrets = dict[tuple[str, str], str]
"""The real value for each parameter name and masked value."""


def overrides(values: Mapping[str, Any]) -> list[Parameter]:
    return [Parameter(name, value=as_parameter(value)) for name, value in values.items()]


class Parameters(Generic[Model]):
    """Anybody in the graph can read parameters, so a password in one is masked before it is set."""

    def __init__(self, node: Node, model: type[Model]) -> None:
        self._node, self._model = node, model
        self._secrets: _Secrets = {}
        self._proposed: _Secrets = {}
        # rclpy calls no callback before a declaration, which it announces to the whole graph.
        given = node._parameter_overrides
        given |= {each.name: each for each in overrides(_take_mappings(given, model))}
        given |= {each.name: each for each in self._mask(list(given.values()))}
        self._secrets |= self._proposed
        node.declare_parameters("", [_declaration(*each) for each in model.model_fields.items()])
        # Only a near miss, since a wildcard also gives a node the parameters of others.
        for name in given.keys() - model.model_fields.keys():
            for close in get_close_matches(name, model.model_fields, n=1, cutoff=0.87):
                node.get_logger().warning(
                    f"there is no parameter {name!r}; did you mean {close!r}?"
                )
        node.add_pre_set_parameters_callback(self._mask)
        node.add_post_set_parameters_callback(lambda _: self._secrets.update(self._proposed))

    def read(self, changes: Sequence[Parameter] = ()) -> Model:
        """The node's settings, as they would be after `changes`."""
        model, secrets = self._model, self._secrets | (self._proposed if changes else {})
        values = {name: self._node.get_parameter_or(name).value for name in model.model_fields}
        values |= {change.name: change.value for change in changes if change.name in values}
        given = {
            name: as_setting(model, name, secrets.get((name, str(value)), value))
            for name, value in values.items()
            if value is not None and value != ""
        }
        try:
            return model.model_validate(given)
        except ValidationError as error:
            place, cause = first_error(error)
            raise UserError(f"parameter {place}: {cause}" if place else cause) from None

    def _mask(self, parameters: list[Parameter]) -> list[Parameter]:
        self._proposed, masked = {}, []
        for each in parameters:
            if isinstance(each.value, str) and (shown := redact_secrets(each.value)) != each.value:
                self._proposed[each.name, shown] = each.value
                each = Parameter(each.name, value=shown)
            masked.append(each)
        return masked


def _take_mappings(given: dict[str, Parameter], model: type[Settings]) -> dict[str, Any]:
    """ROS flattens a parameter file's mapping into names such as `thresholds.calling`."""
    mappings: dict[str, Any] = {}
    for name in list(given):
        *path, key = name.split(".")
        field = model.model_fields.get(path[0]) if path else None
        if field and is_nested(field.annotation):
            inner = mappings
            for step in path:
                inner = inner.setdefault(step, {})
            inner[key] = given.pop(name).value
    return mappings


def _declaration(name: str, field: FieldInfo) -> Any:
    default = None if field.is_required() else as_parameter(field.get_default())
    meaning = ParameterDescriptor(description=field.description or "", dynamic_typing=True)
    return name, default, meaning
