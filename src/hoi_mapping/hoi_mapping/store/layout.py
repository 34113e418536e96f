"""Keeps the stored zones and floor plan up to date, without moving the past to other zones."""

import json
import logging
import sqlite3
from collections.abc import Iterable

from hoi_mapping.floor.alignment import share_coordinates
from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.zones import Zones
from hoi_mapping.store.reader import Store
from hoi_mapping.store.writing import mark_all_stale, write_document

_log = logging.getLogger(__name__)


def write_zones(connection: sqlite3.Connection, zones: Zones) -> None:
    if json.dumps(Store(connection).zones()) != json.dumps(dict(zones)):
        write_document(connection, "zones", dict(zones))
        mark_all_stale(connection)


def write_floor(
    connection: sqlite3.Connection,
    floor: Raster,
    old_zones: Zones | None,
    moved_runs: Iterable[int],
) -> bool:
    """Whether the map was remade. The old one is then kept, with `old_zones` or the stored ones.

    `moved_runs` were on this floor already, but began before it was known.
    """
    store = Store(connection)
    old = store.floor()
    is_remade = old is not None and not share_coordinates(old, floor)
    if is_remade:
        _log.warning("The map's coordinates have changed; earlier times keep the earlier zones")
        zones = store.zones() if old_zones is None else old_zones
        write_document(connection, f"zones/{store.map}", dict(zones))
        write_document(connection, f"floor/{store.map}", old)
        write_document(connection, "map", store.map + 1)
        moves = [(store.map + 1, run) for run in moved_runs]
        connection.executemany("UPDATE runs SET map = ? WHERE id = ?", moves)
        connection.execute("DELETE FROM dwell_blocks")
        mark_all_stale(connection)
    write_document(connection, "floor", floor)
    return is_remade
