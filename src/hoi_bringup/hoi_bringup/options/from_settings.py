"""Command-line options made from `Settings` models, so that a setting is declared once."""

import functools
import inspect
from collections.abc import Callable
from inspect import Parameter
from typing import Annotated, Any, get_type_hints

import typer
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from hoi_perception.errors import UserError, first_fault
from hoi_perception.settings import Settings


def with_settings_as_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces each parameter whose type is a `Settings` model by one option for each field.

    The model's `model_fields_set` holds the options that the user gave.
    """
    parameters = inspect.signature(command, eval_str=True).parameters
    models = {
        name: parameter.annotation
        for name, parameter in parameters.items()
        if isinstance(parameter.annotation, type) and issubclass(parameter.annotation, Settings)
    }
    expanded = [parameter for name, parameter in parameters.items() if name not in models]
    for model in models.values():
        plain_types = get_type_hints(model)  # Without validators, which are the model's to run.
        expanded += [_option(*each, plain_types[each[0]]) for each in model.model_fields.items()]

    @functools.wraps(command)
    def call(**arguments: Any) -> None:
        settings = {
            name: _validated(model, {field: arguments.pop(field) for field in model.model_fields})
            for name, model in models.items()
        }
        command(**arguments, **settings)

    call.__signature__ = inspect.Signature(expanded)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in expanded}
    return call


def _flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def _option(name: str, field: FieldInfo, kind: Any) -> Parameter:
    flags, meaning = _flag(name), field.description
    if field.default is True:
        flags += "/" + _flag(f"no_{name}")
    if field.default is not None and field.default is not False and not field.is_required():
        meaning = f"{meaning} [default: {field.get_default(call_default_factory=True)}]"
    annotation = Annotated[kind | None, typer.Option(flags, help=meaning, show_default=False)]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _validated(model: type[Settings], options: dict[str, Any]) -> Settings:
    try:
        return model(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        field, cause = first_fault(error)
        raise UserError(f"{_flag(field)}: {cause}" if field else cause) from None
