"""A launch file's plan as actions of `ros2 launch`."""

from collections.abc import Callable, Mapping
from typing import Any

from ament_index_python import PackageNotFoundError
from launch.actions import DeclareLaunchArgument, EmitEvent, GroupAction, OpaqueFunction, Shutdown
from launch.events import matches_action
from launch.events.process import ShutdownProcess
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.logging import get_logger
from launch.substitutions.substitution_failure import SubstitutionFailure
from launch_ros.actions import Node
from launch_ros.substitutions import ExecutableInPackage

from hoi_bringup.launching.inclusion import Inclusion
from hoi_bringup.launching.overrides import Overrides
from hoi_bringup.launching.processes import (
    END_WITH_LAUNCHER,
    PACKAGE,
    RESTART_DELAY_S,
    ExitAction,
    Plan,
    Process,
)
from hoi_perception.util.errors import USER_ERRORS, UserError, error_message

Planner = Callable[[Mapping[str, str], Overrides], Plan]


def describe(planner: Planner, arguments: Mapping[str, tuple[str, str]]) -> LaunchDescription:
    """`arguments` have a description and a default each."""

    def start(context: LaunchContext) -> list[Node]:
        inclusion = Inclusion.current(context)
        for note in inclusion.notes(arguments):
            get_logger("hoi").info(note)
        # `replay` has a clock of its own, whatever the parent's is.
        takes_sim_time = arguments["use_sim_time"][1] == "false"
        try:
            overrides = inclusion.overrides(context, takes_sim_time)
            plan = planner(inclusion.arguments(arguments), overrides)
            return _Supervisor(plan, inclusion.has_parent, context).nodes
        except USER_ERRORS as error:
            _fail(error_message(error), inclusion.has_parent)
            return []

    declarations = (
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (meaning, default) in arguments.items()
    )
    # The group's scope keeps the defaults from launch files that are included after this one.
    return LaunchDescription([GroupAction([OpaqueFunction(function=start), *declarations])])


def _fail(cause: str, has_parent: bool) -> None:
    """An exception ends the whole launch, and a robot must keep running without us."""
    if not has_parent:
        raise UserError(cause) from None
    get_logger("hoi").error(f"{cause}; the rest of the launch goes on without hoi")


class _Supervisor:
    """Restarts a live graph's processes, and ends them all when one has finished or failed."""

    def __init__(self, plan: Plan, has_parent: bool, context: LaunchContext) -> None:
        self._plan, self._has_parent = plan, has_parent
        self._restarted: set[str] = set()
        self._is_ending = False
        has_own_prefix = "launch-prefix" in context.launch_configurations
        self._prefix = None if has_own_prefix else " ".join(END_WITH_LAUNCHER) or None
        self.nodes = [self._node(process) for process in plan.processes]
        for node in self.nodes:
            _check_installed(node, context)

    def _node(self, process: Process) -> Node:
        is_ours = process.package == PACKAGE
        return Node(
            package=process.package,
            executable=process.executable,
            exec_name=process.name,
            namespace=process.namespace,
            arguments=list(process.arguments),
            ros_arguments=list(self._plan.ros_arguments),
            parameters=[process.params_file],
            remappings=process.remappings,
            prefix=self._prefix,
            output="screen" if is_ours else "log",
            respawn=is_ours and not self._plan.is_finite,
            respawn_delay=RESTART_DELAY_S,
            on_exit=(lambda *exit: self._on_exit(process.name, *exit)) if is_ours else None,
        )

    def _on_exit(self, name: str, event: Any, context: LaunchContext) -> list[Any]:
        action = self._plan.after_exit(event.returncode, name in self._restarted)
        self._restarted.add(name)
        if context.is_shutdown or self._is_ending or action is ExitAction.RESTART:
            return []
        self._is_ending = True
        if action is ExitAction.FAIL:
            _fail(f"the {name} process failed", self._has_parent)
        if not self._has_parent:
            return [Shutdown(reason="the recordings have played")]
        return [
            EmitEvent(event=ShutdownProcess(process_matcher=matches_action(node)))
            for node in self.nodes
        ]


def _check_installed(node: Node, context: LaunchContext) -> None:
    """Before the node starts, when launch_ros's own error would end the parent."""
    try:
        ExecutableInPackage(node.node_executable, node.node_package).perform(context)
    except (PackageNotFoundError, SubstitutionFailure):
        raise UserError(f"{node.node_executable} is not installed in this ROS 2") from None
