"""`hoi doctor`."""

from itertools import chain
from typing import Annotated

import typer

from hoi_bringup.doctor import Finding, run_checks
from hoi_bringup.launching.launcher import missing_ros_message
from hoi_bringup.options import SiteOption, chosen_site
from hoi_bringup.site import Site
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
) -> None:
    """Asks the running graph, if there is one, and tries the cameras and the models."""
    is_named = source is not None or site or reading.model_fields_set
    chosen = chosen_site(source, site, reading, perception) if is_named else None
    has_failed = False
    for level, subject, text in chain(_check_graph(chosen), run_checks(chosen, perception)):
        print(f"{level:<8}{subject}: {redact_secrets(text)}", flush=True)
        has_failed |= level == "error"
    raise SystemExit(int(has_failed))


def _check_graph(site: Site | None) -> list[Finding]:
    topics = {name: each for name, each in site.cameras.items() if each.is_topic} if site else {}
    if lack := missing_ros_message():
        return [Finding("error" if topics else "note", "graph", lack)]
    from hoi_bringup.nodes.doctor_nodes import check_graph

    return check_graph(topics)
