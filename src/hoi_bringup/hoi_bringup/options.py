"""Command-line options: made from `Settings` models, or shared by several commands."""

import functools
import inspect
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from inspect import Parameter
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import typer
from pydantic import Field, ValidationError
from pydantic.fields import FieldInfo

from hoi_bringup.site import Camera, Site, load_site
from hoi_mapping.settings.frame import MapFrameSettings
from hoi_mapping.store.reader import ALWAYS, Period
from hoi_perception.settings import PerceptionSettings, Settings, SourceSettings
from hoi_perception.util.addresses import name_of
from hoi_perception.util.errors import UserError, first_error

SiteOption = Annotated[Path | None, typer.Option(help="A site file, in place of SOURCE.")]
_AGES = {"min": timedelta(minutes=1), "h": timedelta(hours=1), "d": timedelta(1), "w": timedelta(7)}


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


def _corners(polygon: str) -> list[list[list[str]]]:
    corners = [corner.split(",") for corner in re.sub(r"\s*,\s*", ",", polygon).split()]
    if len(corners) < 3 or any(len(corner) != 2 for corner in corners):
        raise ValueError(f"write three or more corners as 'X,Y X,Y X,Y', not {polygon!r}")
    return [corners]


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _named_value(text: str) -> list[tuple[str, str]]:
    name, _, value = text.rpartition("=")
    if not name.strip():
        raise ValueError(f"write NAME=VALUE, not {text!r}")
    return [(name.strip(), value.strip())]


class _Repeated(NamedTuple):
    """How a collection is written: as an option that may be given several times."""

    metavar: str
    items: Callable[[str], list[Any]]
    collect: Callable[[Any], Any] = list


def _repeated(kind: Any) -> _Repeated | None:
    if get_origin(kind) is dict:
        return _Repeated("NAME=VALUE", _named_value, dict)
    if get_origin(kind) is tuple and get_args(kind)[-1] is ...:
        is_names = get_args(kind)[0] is str
        return _Repeated("NAME,...", _names) if is_names else _Repeated("'X,Y X,Y X,Y'", _corners)
    return None


def _option(name: str, field: FieldInfo, kind: Any) -> Parameter:
    flags, meaning, metavar = _flag(name), field.description, None
    if field.default is True:
        flags += "/" + _flag(f"no_{name}")
    if repeated := _repeated(kind):
        kind, meaning, metavar = list[str], f"{meaning} May be repeated.", repeated.metavar
    elif field.default is not None and field.default is not False and not field.is_required():
        meaning = f"{meaning} [default: {field.get_default(call_default_factory=True)}]"
    option = typer.Option(flags, help=meaning, metavar=metavar, show_default=False)
    annotation = Annotated[kind | None, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _validated(model: type[Settings], options: dict[str, Any]) -> Settings:
    given = {name: value for name, value in options.items() if value is not None}
    for name, kind in get_type_hints(model).items():
        if name in given and (repeated := _repeated(kind)):
            try:
                given[name] = repeated.collect(chain(*map(repeated.items, given[name])))
            except ValueError as error:
                raise UserError(f"{_flag(name)}: {error}") from None
    try:
        return model(**given)
    except ValidationError as error:
        field, cause = first_error(error)
        raise UserError(f"{_flag(field)}: {cause}" if field else cause) from None


def chosen_site(
    source: str | None,
    site: Path | None,
    reading: SourceSettings,
    perception: PerceptionSettings,
    frame: MapFrameSettings | None = None,
) -> Site:
    given_frame = frame.model_dump(exclude_unset=True) if frame else {}
    if source is not None and site is None:
        return _one_camera(source, reading, perception).model_copy(update=given_frame)
    if site is not None and source is None:
        return _whole_site(site, reading, perception).model_copy(update=given_frame)
    raise UserError("give either a SOURCE or --site FILE; see --help")


def _one_camera(source: str, reading: SourceSettings, perception: PerceptionSettings) -> Site:
    if not source:
        raise UserError("SOURCE is empty")
    if source.endswith((".yaml", ".yml")) and Path(source).name != "metadata.yaml":
        raise UserError(f"{source} is not a video, photo or bag; a site file goes after --site")
    camera = Camera(source=source, **reading.model_dump())
    return Site(cameras={name_of(source): camera}, perception=perception)


def _whole_site(path: Path, reading: SourceSettings, perception: PerceptionSettings) -> Site:
    # `--ignore` would replace each camera's own polygons.
    if given := sorted(reading.model_fields_set | perception.model_fields_set & {"ignore"}):
        raise UserError(f"with --site, `{given[0]}` goes under its camera in {path}")
    return load_site(path).with_perception(perception)


class PeriodOptions(Settings):
    day: str | None = Field(default=None, description="One day: 2026-03-09, today or yesterday.")
    since: str | None = Field(
        default=None, description="From this day, time or age: 2026-03-09, 2026-03-09T14:30 or 7d."
    )
    until: str | None = Field(default=None, description="Up to this time, or to this day's end.")

    def period(self) -> Period:
        """Times are local unless they carry an offset."""
        if self.day and (self.since or self.until):
            raise UserError("give either --day, or --since and --until")
        since, until = self.day or self.since, self.day or self.until
        return Period(
            _span(since)[0] if since else ALWAYS.since_s,
            _span(until)[1] if until else ALWAYS.until_s,
        )


def _span(text: str) -> tuple[float, float]:
    """A day's start and end, or an instant twice."""
    try:
        if text in ("today", "yesterday"):
            day = date.today() - timedelta(days=text == "yesterday")
        elif age := re.fullmatch(rf"(\d+(?:\.\d+)?) ?({'|'.join(_AGES)})", text.lower()):
            return ((datetime.now(UTC) - float(age[1]) * _AGES[age[2]]).timestamp(),) * 2
        elif ":" in text:
            return (datetime.fromisoformat(text).timestamp(),) * 2
        else:
            day = date.fromisoformat(text)
        midnight = datetime.combine(day, time())
        return midnight.timestamp(), (midnight + timedelta(days=1)).timestamp()
    except (ValueError, OverflowError):
        raise UserError(
            f"cannot read {text!r} as a day or time; write 2026-03-09, 2026-03-09T14:30,"
            " or an age such as 30min, 12h, 7d or 2w"
        ) from None
