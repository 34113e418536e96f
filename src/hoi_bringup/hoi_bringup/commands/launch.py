"""`hoi launch`."""

from typing import Annotated

import typer

from hoi_bringup.launching.launch_file import LaunchFile
from hoi_bringup.launching.launcher import run_plan
from hoi_bringup.ros_installation import require_ros
from hoi_perception.util.addresses import redact_secrets
from hoi_perception.util.errors import UserError


def command(
    name: Annotated[
        str, typer.Argument(help="One of one_camera, two_cameras, realsense, site, replay.")
    ],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[ARG:=VALUE]...")] = None,
    show_args: Annotated[
        bool, typer.Option("--show-args", "-s", help="List the launch file's arguments.")
    ] = False,
) -> None:
    require_ros()
    launch_file = LaunchFile.named(name)
    if show_args:
        for key, (meaning, default) in launch_file.arguments.help().items():
            print(f"{key:<21}{meaning}" + f" Default: {default}." * bool(default))
        return
    for argument in arguments or []:
        if ":=" not in argument:
            raise UserError(f"write {redact_secrets(argument)!r} as ARGUMENT:=VALUE")
    run_plan(launch_file.plan(dict(argument.split(":=", 1) for argument in arguments or [])))
