"""The site that a command line describes: a single source is a site with one camera."""

from pathlib import Path
from typing import Annotated

import typer

from hoi_bringup.site import Camera, Site, load_site
from hoi_perception.errors import UserError
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.addresses import name_of
from hoi_perception.sources.settings import SourceSettings

SiteOption = Annotated[Path | None, typer.Option(help="A site file, in place of SOURCE.")]


def chosen_site(
    source: str | None, site: Path | None, reading: SourceSettings, perception: PerceptionSettings
) -> Site:
    if source is not None and site is None:
        return _one_camera(source, reading, perception)
    if site is not None and source is None:
        return _whole_site(site, reading, perception)
    raise UserError("give either a SOURCE or --site FILE; see --help")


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
    return load_site(path).with_perception(perception)
