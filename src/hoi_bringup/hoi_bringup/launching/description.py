"""The node plan as actions of `ros2 launch`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown, TimerAction
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from hoi_perception.util.errors import USERS_TO_MEND, UserError, explain


@contextmanager
def _explained() -> Iterator[None]:
    """`ros2 launch` prints an error's text as it is."""
    try:
        yield
    except USERS_TO_MEND as error:
        raise UserError(explain(error)) from None


with _explained():  # Launch files are read on the system's Python, which may lack the libraries.
    from hoi_bringup.launching.arguments import LAUNCHES, meanings, plan_launch
    from hoi_bringup.launching.processes import RESTART_DELAY_S, Plan, ProcessPlan, Sequel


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
        for key, meaning in meanings(name).items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _node(plan: Plan, process: ProcessPlan, was_restarted: bool = False) -> Node:
    def on_exit(event: Any, context: LaunchContext) -> list[Any]:
        if context.is_shutdown:
            return []
        sequel = plan.after_exit(event.returncode, was_restarted)
        if sequel is Sequel.FAIL:
            raise UserError(f"the {process.name} process failed")
        if sequel is Sequel.FINISH:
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
