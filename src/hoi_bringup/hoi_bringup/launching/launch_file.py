"""A launch file defines `Arguments` and `nodes`. Both launchers read it through those two."""

import runpy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hoi_bringup.launching.arguments import CommonArguments, known
from hoi_bringup.launching.overrides import Overrides
from hoi_bringup.launching.plan import Node, plan
from hoi_bringup.launching.processes import PACKAGE, Plan

_SUFFIX = ".launch.py"


@dataclass(frozen=True)
class LaunchFile:
    arguments: type[CommonArguments]
    nodes: Callable[[Any], Iterable[Node]]

    @classmethod
    def named(cls, name: str) -> Self:
        paths = installed_launch_files()
        path = paths[known("launch file", name.removesuffix(_SUFFIX), paths)]
        content = runpy.run_path(str(path))
        return cls(content["Arguments"], content["nodes"])

    def plan(self, texts: Mapping[str, str], inherited: Overrides | None = None) -> Plan:
        arguments = self.arguments.parse(texts, inherited)
        return plan(self.nodes(arguments), arguments)


def installed_launch_files() -> dict[str, Path]:
    from ament_index_python import get_package_share_path

    paths = (get_package_share_path(PACKAGE) / "launch").glob(f"*{_SUFFIX}")
    return {path.name.removesuffix(_SUFFIX): path for path in sorted(paths)}


def launch_description(
    arguments: type[CommonArguments], nodes: Callable[[Any], Iterable[Node]]
) -> Any:
    """For `ros2 launch`."""
    # Imported here, because `hoi launch` reads launch files where there is no launch_ros.
    from hoi_bringup.launching.description import describe

    return describe(LaunchFile(arguments, nodes).plan, arguments.help())
