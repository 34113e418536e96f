"""`hoi run`."""

from pathlib import Path
from typing import Annotated

import typer

from hoi_bringup.options import SiteOption, chosen_site
from hoi_bringup.running.run import run_site
from hoi_mapping.settings.frame import MapFrameSettings
from hoi_perception.settings import PerceptionSettings, SourceSettings


def command(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[SOURCE]",
            help="A video, photo, folder of photos, bag, camera index, stream URL or `realsense`.",
        ),
    ] = None,
    site: SiteOption = None,
    out: Annotated[
        Path, typer.Option(help="Folder for the results. Earlier ones move to OUT/earlier.")
    ] = Path("hoi_out"),
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Also write annotated video or photos.")
    ] = False,
    all_scores: Annotated[
        bool, typer.Option("--all-scores", help="Give every class's score for each person.")
    ] = False,
    *,
    perception: PerceptionSettings,
    reading: SourceSettings,
    frame: MapFrameSettings,
) -> None:
    run_site(chosen_site(source, site, reading, perception, frame), out, overlay, all_scores)
