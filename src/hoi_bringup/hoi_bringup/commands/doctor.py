"""`hoi doctor`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from hoi_bringup.doctor.checks import Finding, run_checks
from hoi_bringup.options import SiteOption, chosen_site
from hoi_bringup.ros_installation import missing_ros_message
from hoi_bringup.site import Site
from hoi_mapping.settings.frame import MapFrameSettings
from hoi_perception.geometry.transforms import Transform
from hoi_perception.settings import PerceptionSettings, SourceSettings
from hoi_perception.util.addresses import redact_secrets


def command(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[SOURCE]", help="An image topic, or any source of `hoi run`."),
    ] = None,
    site: SiteOption = None,
    *,
    perception: PerceptionSettings,
    reading: SourceSettings,
    frame: MapFrameSettings,
) -> None:
    """Asks the running graph, if there is one, and tries the cameras and the models."""
    is_named = source is not None or site or reading.model_fields_set
    chosen = chosen_site(source, site, reading, perception, frame) if is_named else None
    has_failed = False
    for level, subject, text in findings(chosen, perception):
        print(f"{level:<8}{subject}: {redact_secrets(text)}", flush=True)
        has_failed |= level == "error"
    raise SystemExit(int(has_failed))


def findings(site: Site | None, perception: PerceptionSettings) -> Iterator[Finding]:
    topics = {name: each for name, each in site.cameras.items() if each.is_topic} if site else {}
    poses: dict[str, Transform] = {}
    if lack := missing_ros_message():
        yield Finding("error" if topics else "note", "graph", lack)
    else:
        from hoi_bringup.nodes.doctor_nodes import check_graph

        found, poses = check_graph(topics, (site or MapFrameSettings()).map_frame)
        yield from found
    yield from run_checks(site, perception, poses)
