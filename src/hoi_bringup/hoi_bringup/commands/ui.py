"""`hoi ui`."""

from pathlib import Path
from typing import Annotated

import typer

from hoi_bringup.launching.arguments import given
from hoi_bringup.launching.launch_file import LaunchFile
from hoi_bringup.launching.launcher import run_plan
from hoi_bringup.launching.server import ServerSettings
from hoi_bringup.ros_installation import require_ros
from hoi_bringup.ui.first_site import ensure_site
from hoi_perception.nodes.base.parameter_values import as_parameter
from hoi_perception.settings import PerceptionSettings, SourceSettings


def command(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[SOURCE]",
            help="The camera of a new site file: an index, URL, video, bag or image topic."
            " By default, camera 0.",
        ),
    ] = None,
    site: Annotated[Path, typer.Option(help="The site file. It is made if there is none.")] = Path(
        "site.yaml"
    ),
    out: Annotated[Path, typer.Option(help="Folder for the results and the store.")] = Path(
        "hoi_out"
    ),
    *,
    server: ServerSettings,
    reading: SourceSettings,
    perception: PerceptionSettings,
) -> None:
    """Recordings play again and again. Ctrl-C ends it."""
    require_ros()
    ensure_site(site, source, reading)
    options = {k: str(as_parameter(v)) for k, v in given(perception, PerceptionSettings).items()}
    options |= {"site": str(site), "out": str(out), "loop": "true"}
    run_plan(LaunchFile.named("site").plan(options | server.as_launch_arguments()))
