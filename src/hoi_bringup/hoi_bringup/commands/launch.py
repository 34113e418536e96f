"""`hoi launch`: the launch files, for machines that lack `ros2 launch`."""

from typing import Annotated

import typer

from hoi_bringup.launching.launcher import run_plan
from hoi_bringup.launching.launches import LAUNCHES, meanings, plan_launch
from hoi_perception.errors import UserError
from hoi_perception.sources.addresses import without_secrets


def command(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(LAUNCHES)}.")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[ARG:=VALUE]...")] = None,
    show_args: Annotated[
        bool, typer.Option("--show-args", "-s", help="List the launch file's arguments.")
    ] = False,
) -> None:
    """Start the ROS 2 graph of a launch file, as `ros2 launch hoi_bringup` does."""
    name = name.removesuffix(".launch.py")
    if show_args:
        print("\n".join(f"{key:<21}{meaning}" for key, meaning in meanings(name).items()))
        return
    for argument in arguments or []:
        if ":=" not in argument:
            raise UserError(f"write {without_secrets(argument)!r} as ARGUMENT:=VALUE")
    run_plan(plan_launch(name, dict(argument.split(":=", 1) for argument in arguments or [])))
