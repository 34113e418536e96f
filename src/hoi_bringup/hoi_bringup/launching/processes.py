"""A node plan as launchers take it: processes, their nodes, and what an exit means."""

from enum import Enum, auto
from typing import Any, Self

from pydantic import BaseModel

from hoi_perception.nodes.namespaces import ROOT_NAMESPACE
from hoi_perception.util.errors import USER_ERROR_EXIT_CODE

NODES_VARIABLE = "HOI_NODES"
"""Hands a process its plan. A command line would show a stream's password to everybody."""
RESTART_DELAY_S = 1.0
CAMERA_KINDS = ("camera", "pose", "detection", "features", "classifier")
CENTRAL_KINDS = ("fusion", "recorder", "map", "markers", "robot")


class NodePlan(BaseModel):
    kind: str
    namespace: str = ROOT_NAMESPACE
    parameters: dict[str, Any] = {}
    remappings: dict[str, str] = {}

    @classmethod
    def alone(cls, kind: str) -> Self:
        """With defaults that make hand-started nodes find each other."""
        return cls(
            kind=kind,
            namespace="/hoi/camera" if kind in CAMERA_KINDS else ROOT_NAMESPACE,
        )

    @property
    def full_name(self) -> str:
        return f"{self.namespace}/{self.kind}"


class ProcessPlan(BaseModel):
    name: str
    nodes: tuple[NodePlan, ...]

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls.model_validate_json(text)

    @property
    def environment(self) -> dict[str, str]:
        return {NODES_VARIABLE: self.model_dump_json()}


class ExitAction(Enum):
    FINISH = auto()
    FAIL = auto()
    RESTART = auto()


class Plan(BaseModel):
    processes: tuple[ProcessPlan, ...]
    is_finite: bool
    """Every source is a recording, so the graph ends when they have played."""
    rviz_arguments: tuple[str, ...] = ()
    """Empty for no rviz."""

    def after_exit(self, code: int, was_restarted: bool) -> ExitAction:
        """A live graph restarts any process, unless it failed at start-up with a user error."""
        if self.is_finite:
            return ExitAction.FAIL if code else ExitAction.FINISH
        return (
            ExitAction.FAIL
            if code == USER_ERROR_EXIT_CODE and not was_restarted
            else ExitAction.RESTART
        )
