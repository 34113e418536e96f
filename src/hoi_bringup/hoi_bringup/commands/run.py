"""`hoi run`: a single source is a site with one camera."""

from pathlib import Path
from typing import Annotated

import typer

from hoi_bringup.running.run import run_site
from hoi_bringup.site import Camera, Site, load_site, overridden
from hoi_perception.errors import UserError
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.addresses import name_of
from hoi_perception.sources.settings import SourceSettings


def command(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[SOURCE]",
            help="A video, photo, folder of photos, bag, camera index, stream URL or `realsense`.",
        ),
    ] = None,
    site: Annotated[Path | None, typer.Option(help="A site file, in place of SOURCE.")] = None,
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
) -> None:
    """Recognise interactions in one source or a whole site, without ROS."""
    if source is not None and site is None:
        plan = _one_camera(source, reading, perception)
    elif site is not None and source is None:
        plan = _whole_site(site, reading, perception)
    else:
        raise UserError("give either a SOURCE or --site FILE; see `hoi run --help`")
    run_site(plan, out, overlay, all_scores)


def _one_camera(source: str, reading: SourceSettings, perception: PerceptionSettings) -> Site:
    if not source:
        raise UserError("SOURCE is empty")
    if source.endswith((".yaml", ".yml")) and Path(source).name != "metadata.yaml":
        raise UserError(f"{source} is not a video, photo or bag; a site file goes after --site")
    camera = Camera(source=source, **reading.model_dump())
    return Site(cameras={name_of(source): camera}, perception=perception)


def _whole_site(path: Path, reading: SourceSettings, perception: PerceptionSettings) -> Site:
    if given := sorted(reading.model_fields_set):
        raise UserError(f"with --site, `{given[0]}` goes under its camera in {path}")
    site = load_site(path)
    cameras = {
        name: camera.model_copy(update={"perception": overridden(camera.perception, perception)})
        for name, camera in site.cameras.items()
    }
    return site.model_copy(update={"cameras": cameras})
