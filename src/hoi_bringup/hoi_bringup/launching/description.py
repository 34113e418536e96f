"""The node plan as actions of `ros2 launch`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown, TimerAction
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from hoi_perception.util.errors import USER_ERRORS, UserError, error_message


@contextmanager
def _explained() -> Iterator[None]:
    """`ros2 launch` prints an error's text as it is."""
    try:
        yield
    except USER_ERRORS as error:
        raise UserError(error_message(error)) from None


with _explained():  # Launch files are read on the system's Python, which may lack the libraries.
    from hoi_bringup.launching.arguments import LAUNCHES, argument_help, plan_launch
    from hoi_bringup.launching.processes import RESTART_DELAY_S, ExitAction, Plan, ProcessPlan


def describe(name: str) -> LaunchDescription:
    def start(context: LaunchContext) -> list[Node]:
        given = {key: context.launch_configurations[key] for key in LAUNCHES[name].model_fields}
        with _explained():
            plan = plan_launch(name, given)
        nodes = [_node(plan, process) for process in plan.processes]
        if plan.rviz_arguments:
            nodes.append(Node(package="rviz2", executable="rviz2", arguments=plan.rviz_arguments))
        return nodes

    arguments = [
        DeclareLaunchArgument(key, default_value="", description=meaning)
        for key, meaning in argument_help(name).items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _node(plan: Plan, process: ProcessPlan, was_restarted: bool = False) -> Node:
    def on_exit(event: Any, context: LaunchContext) -> list[Any]:
        if context.is_shutdown:
            return []
        action = plan.after_exit(event.returncode, was_restarted)
        if action is ExitAction.FAIL:
            raise UserError(f"the {process.name} process failed")
        if action is ExitAction.FINISH:
            return [Shutdown(reason="the recordings have played")]
        return [TimerAction(period=RESTART_DELAY_S, actions=[_node(plan, process, True)])]

    return Node(
        package="hoi_bringup",
        executable="nodes",
        exec_name=process.name,
        additional_env=process.environment,
        output="screen",
        on_exit=on_exit,
    )
