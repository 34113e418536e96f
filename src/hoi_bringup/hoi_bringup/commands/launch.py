"""`hoi launch`."""

from typing import Annotated

import typer

from hoi_bringup.launching.arguments import LAUNCHES, argument_help, plan_launch
from hoi_bringup.launching.launcher import run_plan
from hoi_perception.util.addresses import redact_secrets
from hoi_perception.util.errors import UserError


def command(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(LAUNCHES)}.")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[ARG:=VALUE]...")] = None,
    show_args: Annotated[
        bool, typer.Option("--show-args", "-s", help="List the launch file's arguments.")
    ] = False,
) -> None:
    name = name.removesuffix(".launch.py")
    if show_args:
        print("\n".join(f"{key:<21}{meaning}" for key, meaning in argument_help(name).items()))
        return
    for argument in arguments or []:
        if ":=" not in argument:
            raise UserError(f"write {redact_secrets(argument)!r} as ARGUMENT:=VALUE")
    run_plan(plan_launch(name, dict(argument.split(":=", 1) for argument in arguments or [])))
