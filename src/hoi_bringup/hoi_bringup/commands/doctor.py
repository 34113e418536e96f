"""`hoi doctor`."""

from typing import Annotated

import typer

from hoi_bringup.doctor.examination import examine
from hoi_bringup.options.site_choice import SiteOption, chosen_site
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.addresses import without_secrets
from hoi_perception.sources.settings import SourceSettings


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
    """Say why nothing comes out, and what to do.

    Asks the running graph, if there is one, and tries the cameras and the models.
    """
    is_named = source is not None or site or reading.model_fields_set
    chosen = chosen_site(source, site, reading, perception) if is_named else None
    has_failed = False
    for level, subject, text in examine(chosen, perception):
        print(f"{level:<8}{subject}: {without_secrets(text)}", flush=True)
        has_failed |= level == "error"
    raise SystemExit(int(has_failed))
