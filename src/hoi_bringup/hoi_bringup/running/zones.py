"""The zones of a site file, for reading a store with them."""

from pathlib import Path
from typing import Annotated

import typer

from hoi_bringup.site import load_site
from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.nav2_map import load_map
from hoi_mapping.floor.zones import Zones

ZonesOption = Annotated[
    Path | None, typer.Option(help="Use this site file's zones in place of the stored ones.")
]


def site_zones(path: Path) -> tuple[Zones, Raster | None]:
    """With the floor plan on which they were drawn."""
    site = load_site(path)
    return site.zones, load_map(site.map) if site.map else None
