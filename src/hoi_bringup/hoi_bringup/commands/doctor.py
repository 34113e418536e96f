"""`hoi doctor`."""

from itertools import chain
from typing import Annotated

import typer

from hoi_bringup.doctor import Finding, examine
from hoi_bringup.launching.launcher import lack_of_ros
from hoi_bringup.options import SiteOption, chosen_site
from hoi_bringup.site import Site
from hoi_perception.settings import PerceptionSettings, SourceSettings
from hoi_perception.util.addresses import without_secrets


def command(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[SOURCE]", help="An image topic, or any source of `hoi run`."),
    ] = None,
    site: SiteOption = None,
    *,
    perception: PerceptionSettings,
    reading: SourceSettings,
) -> None:
    """Asks the running graph, if there is one, and tries the cameras and the models."""
    is_named = source is not None or site or reading.model_fields_set
    chosen = chosen_site(source, site, reading, perception) if is_named else None
    has_failed = False
    for level, subject, text in chain(_check_graph(chosen), examine(chosen, perception)):
        print(f"{level:<8}{subject}: {without_secrets(text)}", flush=True)
        has_failed |= level == "error"
    raise SystemExit(int(has_failed))


def _check_graph(site: Site | None) -> list[Finding]:
    topics = {name: each for name, each in site.cameras.items() if each.is_topic} if site else {}
    if lack := lack_of_ros():
        return [Finding("error" if topics else "note", "graph", lack)]
    from hoi_bringup.nodes.doctor_nodes import examine_graph

    return examine_graph(topics)
