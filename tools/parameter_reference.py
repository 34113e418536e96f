"""Prints docs/parameters.md from the declarations."""

from collections.abc import Iterable

from pydantic_core import to_json

from hoi_bringup.launching import CommonArguments
from hoi_bringup.launching.launch_file import LaunchFile, installed_launch_files
from hoi_bringup.nodes.kinds import KINDS, node_class
from hoi_perception.settings import Settings

_HEADING = """\
# Launch arguments and node parameters

Made by `./hoi exec python tools/parameter_reference.py > docs/parameters.md`.
[nodes.md](nodes.md) says how they are used. Every node also has `autostart` and `use_sim_time`."""


def reference() -> str:
    common = CommonArguments.model_fields
    sections = [_HEADING, _table("Arguments of every launch file", CommonArguments, common)]
    for name in installed_launch_files():
        launch = LaunchFile.named(name).arguments
        own = (
            key
            for key, field in launch.model_fields.items()
            if key not in common or field.default != common[key].default
        )
        sections.append(_table(f"Arguments of `{name}`", launch, own))
    for kind in KINDS:
        model = node_class(kind).settings_type
        if model.model_fields:
            sections.append(_table(f"Parameters of `{kind}`", model, model.model_fields))
    return "\n\n".join(sections)


def _table(title: str, model: type[Settings], names: Iterable[str]) -> str:
    rows = [f"## {title}", "", "| Name | Default | Meaning |", "|---|---|---|"]
    for name in names:
        field = model.model_fields[name]
        default = "required" if field.is_required() else ""
        if not default and field.default is not None:
            default = f"`{to_json(field.default).decode().strip(chr(34))}`"
        rows.append(f"| `{name}` | {default} | {field.description} |")
    return "\n".join(rows)


if __name__ == "__main__":
    print(reference())
