"""The arguments that every launch file takes, and how they are read from text."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, ValidationError, field_validator

from hoi_bringup.launching.overrides import Overrides
from hoi_bringup.launching.server import HOST, PORT, Host, Port
from hoi_mapping.settings.frame import MapFrameSettings
from hoi_perception.nodes.base.parameter_values import as_setting
from hoi_perception.nodes.settings import PaceSettings
from hoi_perception.settings import PerceptionSettings, Settings
from hoi_perception.util.addresses import expand_home, is_topic, redact_secrets
from hoi_perception.util.errors import UserError, first_error, unknown_name


class CommonArguments(PaceSettings, MapFrameSettings, PerceptionSettings):
    out: Path | None = Field(
        default=None,
        description="Folder for the files that `hoi run` writes. By default, none.",
    )
    processes: Literal["host", "camera", "node"] = Field(
        default="camera",
        description="One process for each `camera`, each `node`, or the `host`, whose cameras then"
        " share one set of models.",
    )
    rviz: bool = Field(default=False, description="Open rviz.")
    ui: bool = Field(default=False, description="Serve the browser page.")
    ui_host: Host = HOST
    ui_port: Port = PORT
    autostart: bool = Field(default=True, description="Nodes configure and activate themselves.")
    use_sim_time: bool = Field(default=False, description="Take the time from /clock.")
    log_level: Literal["debug", "info", "warn", "error"] = Field(
        default="info", description="With `warn`, the log has no line for each episode."
    )
    params_file: Path | None = Field(default=None, description="A ROS parameter file.")
    namespace: str = Field(
        default="",
        description="With `robot1`, the nodes run in /robot1/hoi and use /robot1's Nav2.",
    )
    _overrides: Overrides = PrivateAttr(default_factory=Overrides)

    @field_validator("namespace")
    @classmethod
    def _make_absolute(cls, text: str) -> str:
        absolute = f"/{text.strip('/')}".rstrip("/")
        if not re.fullmatch(r"(/[A-Za-z_][A-Za-z0-9_]*)*", absolute):
            raise ValueError("should be a ROS name such as `robot1`: letters, digits and `_`")
        return absolute

    @field_validator("*")
    @classmethod
    def _expand_home(cls, value: Any) -> Any:
        return expand_home(str(value)) if isinstance(value, Path) else value

    @classmethod
    def parse(cls, texts: Mapping[str, str], inherited: Overrides | None = None) -> Self:
        """An empty argument counts as not given. `inherited` is what a parent launch file sets."""
        for name in texts:
            known("argument", name, cls.model_fields)
        values = {name: as_setting(cls, name, text) for name, text in texts.items() if text}
        try:
            arguments = cls.model_validate(values)
        except ValidationError as error:
            name, cause = first_error(error)
            if error.errors()[0]["type"] == "missing":
                raise UserError(f"{name}:=... is needed") from None
            raise UserError(f"{name}: {cause}" if name else cause) from None
        arguments._overrides = inherited or Overrides()
        if arguments.params_file:
            arguments._overrides.add_file(arguments.params_file)
        return arguments

    @classmethod
    def help(cls) -> dict[str, tuple[str, str]]:
        """Each argument's description and default, with the launch file's own first."""
        fields = list(cls.model_fields.items())[::-1]
        fields.sort(key=lambda each: each[0] in CommonArguments.model_fields)
        return {
            name: (f"{field.description} Required.", "")
            if field.is_required()
            else (str(field.description), _as_text(field.default))
            for name, field in fields
        }

    @property
    def overrides(self) -> Overrides:
        return self._overrides

    def given(self, part: type[Settings]) -> dict[str, Any]:
        return given(self, part)

    def source_in_namespace(self, source: str) -> str:
        """Under a namespace, a name such as `camera/image_raw` that is no file is a topic in it."""
        topic = f"{self.namespace}/{source}"
        is_relative = self.namespace and "/" in source and not Path(source).exists()
        return topic if is_relative and is_topic(topic) else source


def given(settings: Settings, part: type[Settings]) -> dict[str, Any]:
    """Those of `part`'s settings that were given. A node knows the defaults of the others."""
    return settings.model_dump(include=set(part.model_fields), exclude_unset=True)


def chosen(what: str, text: str, names: Collection[str]) -> list[str]:
    """Reads `all`, `none` or `a,b`."""
    if text in ("all", "none"):
        return list(names) if text == "all" else []
    asked = {known(what, name.strip(), names) for name in text.split(",")}
    return [name for name in names if name in asked]


def known(what: str, name: str, names: Collection[str]) -> str:
    if name not in names:
        raise UserError(redact_secrets(unknown_name(what, name, names)))
    return name


def _as_text(default: Any) -> str:
    if default in (None, (), {}):
        return ""
    return str(default).lower() if isinstance(default, bool) else str(default)
