"""A plan as launchers take it: the processes, and what an exit means."""

import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any

from hoi_perception.nodes.base.parameter_values import as_parameter
from hoi_perception.util.errors import USER_ERROR_EXIT_CODE

PACKAGE = "hoi_bringup"
RESTART_DELAY_S = 1.0
END_WITH_LAUNCHER = ["setpriv", "--pdeathsig=TERM"] if shutil.which("setpriv") else []
"""A command prefix that passes on the launcher's death, even by SIGKILL."""


@dataclass(frozen=True)
class Process:
    name: str
    package: str
    executable: str
    namespace: str
    arguments: tuple[str, ...]
    parameters: Mapping[str, Mapping[str, Any]]
    """By each node's full name."""
    remappings: tuple[tuple[str, str], ...]

    @cached_property
    def params_file(self) -> str:
        """The path of a file in this process's memory, which only its user can open.

        A stream's password must reach neither a command line nor the disk.
        """
        descriptor = os.memfd_create(f"{self.name}.yaml")
        with os.fdopen(descriptor, "wb", closefd=False) as file:
            file.write(_params_yaml(self.parameters))
        return f"/proc/{os.getpid()}/fd/{descriptor}"


def update_params_file(path: Path, changes: Mapping[str, Mapping[str, Any]]) -> None:
    """Sets what a process will start with if it is restarted. An empty text removes a value."""
    with path.open("r+b") as file:
        old = file.read()
        parameters = {
            node: {**entry["ros__parameters"], **changes.get(node, {})}
            for node, entry in json.loads(old).items()
        }
        # Padded and not truncated, so that a process that is starting never finds it empty.
        os.pwrite(file.fileno(), _params_yaml(parameters).ljust(len(old)), 0)


def _params_yaml(parameters: Mapping[str, Mapping[str, Any]]) -> bytes:
    content = {
        node: {
            "ros__parameters": {
                name: as_parameter(value)
                for name, value in values.items()
                if value is not None and value != ""
            }
        }
        for node, values in parameters.items()
    }
    return json.dumps(content, ensure_ascii=False, indent=2).encode()


class ExitAction(Enum):
    FINISH = auto()
    FAIL = auto()
    RESTART = auto()


@dataclass(frozen=True)
class Plan:
    processes: tuple[Process, ...]
    is_finite: bool
    """Every source is a recording, so the graph ends when they have played."""
    ros_arguments: tuple[str, ...]
    """For every process."""

    def after_exit(self, code: int, was_restarted: bool) -> ExitAction:
        """A live graph restarts any process, unless it failed at start-up with a user error."""
        if self.is_finite:
            return ExitAction.FAIL if code else ExitAction.FINISH
        return (
            ExitAction.FAIL
            if code == USER_ERROR_EXIT_CODE and not was_restarted
            else ExitAction.RESTART
        )
