"""Reading what a store has recorded, while it is being written too."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from math import ceil, floor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hoi_mapping.floor.alignment import share_coordinates
from hoi_mapping.floor.grid import Grid, Raster
from hoi_mapping.floor.layers import Layer
from hoi_mapping.floor.zones import Zones
from hoi_mapping.store.schema import BLOCK_DAYS, CELL, CELL_M, DAY_S, SLOT_S, open_for_reading
from hoi_perception.util.errors import UserError

COUNTED = "+run IN (SELECT id FROM counted_runs)"
BLOCK_S = BLOCK_DAYS * DAY_S
LAYER_NAMES = """
    WITH RECURSIVE names (name) AS (
        SELECT min(layer) FROM dwell UNION ALL
        SELECT (SELECT min(layer) FROM dwell WHERE layer > name) FROM names WHERE name NOT NULL)
    SELECT name FROM names WHERE name NOT NULL"""
"""Hops from name to name, where DISTINCT would read every row."""


@dataclass(frozen=True, slots=True)
class Period:
    """Unix times."""

    since_s: float = 0.0
    until_s: float = 1e12

    def __post_init__(self) -> None:
        if not self.since_s < self.until_s:
            raise UserError("the period must end after it starts")

    @property
    def slots(self) -> range:
        """The quarters of an hour that it touches."""
        return range(floor(self.since_s / SLOT_S), ceil(self.until_s / SLOT_S))


ALWAYS = Period()


class StoredRun(NamedTuple):
    id: int
    start_s: float
    end_s: float
    map: int
    has_tracks: bool
    is_dated: bool


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.map: int = self.document("map") or 1
        """Goes up by one whenever the map is remade in other coordinates."""
        self.has_other_zones = False
        """The stored summaries are for other zones than those in use."""
        self.fresh_days: dict[int, Any] = {}
        """Summaries that had to be made for this view, kept for its next question."""
        self._zones: dict[int, Zones] = {}

    def select(self, query: str, *values: object) -> list[Any]:
        return self.connection.execute(query, values).fetchall()

    def document(self, name: str) -> Any:
        found = self.select("SELECT json FROM documents WHERE name = ?", name)
        return json.loads(found[0][0]) if found else None

    def use_zones(self, zones: Zones, drawn_on: Raster | None = None) -> None:
        """Answers for these zones from now on. The store itself does not change."""
        before = list(self.zones().items())
        stored = self.floor()
        if drawn_on and stored and not share_coordinates(stored, drawn_on):
            # Their corners mean nothing on the stored map, so only their names apply.
            zones = {name: corners for name, corners in before if name in zones}
        self._zones, self.fresh_days = {self.map: zones}, {}
        self.has_other_zones |= list(zones.items()) != before

    def zones(self, map_number: int | None = None) -> Zones:
        """On an earlier map: those of the present zones that it had, where they were on it."""
        number = map_number or self.map
        if number not in self._zones:
            stored = self.document(self._of_map("zones", number)) or {}
            names = stored if number == self.map else [n for n in self.zones() if n in stored]
            self._zones[number] = {name: tuple(map(tuple, stored[name])) for name in names}
        return self._zones[number]

    def floor(self, map_number: int | None = None) -> Raster | None:
        name = self._of_map("floor", map_number or self.map)
        found = self.select("SELECT json, data FROM documents WHERE name = ?", name)
        return unpack_raster(*found[0]) if found else None

    def runs(self, period: Period = ALWAYS) -> list[StoredRun]:
        rows = self.select(
            f"SELECT {', '.join(StoredRun._fields)} FROM counted_runs"
            " WHERE end_s >= ? AND start_s < ? ORDER BY start_s, id",
            period.since_s,
            period.until_s,
        )
        return [StoredRun._make(row) for row in rows]

    def span(self, period: Period = ALWAYS) -> tuple[float, float] | None:
        """The first and last recorded time within the period."""
        [(first_s, last_s)] = self.select(
            "SELECT max(min(start_s), ?1), min(max(end_s), ?2) FROM counted_runs"
            " WHERE end_s >= ?1 AND start_s < ?2",
            period.since_s,
            period.until_s,
        )
        return None if first_s is None else (first_s, last_s)

    def sight(self, number: int) -> tuple[tuple[float, float], Raster]:
        """Where a camera was, and the floor that it saw."""
        [(x, y, *seen)] = self.select(
            "SELECT x_m, y_m, grid, cells FROM sights WHERE id = ?", number
        )
        return (x, y), unpack_raster(*seen)

    def layer_names(self) -> list[str]:
        return [name for (name,) in self.select(LAYER_NAMES)]

    def layer(self, name: str, period: Period = ALWAYS, map_number: int | None = None) -> Layer:
        """The time spent on one map, in each quarter of an hour that the period touches."""
        number, rows = map_number or self.map, []
        first_s, last_s = self.span(period) or (0, -1)
        summed = "SELECT seconds, cells FROM dwell_blocks WHERE (block, layer, map) = (?, ?, ?)"
        for block in range(int(first_s // BLOCK_S), int(last_s // BLOCK_S) + 1):
            since_s = max(block * BLOCK_S, period.since_s)
            until_s = min((block + 1) * BLOCK_S, period.until_s)
            if until_s - since_s == BLOCK_S and (found := self.select(summed, block, name, number)):
                rows += found
            elif since_s < until_s:
                rows.append(self.summed_dwell(name, Period(since_s, until_s), number))
        return _layer_of(rows)

    def summed_dwell(self, name: str, period: Period, map_number: int) -> tuple[float, bytes]:
        """Seconds and cells, as in one row of `dwell`."""
        layer = _layer_of(
            self.select(
                "SELECT seconds, cells FROM dwell WHERE layer = ? AND slot >= ? AND slot < ?"
                " AND +run IN (SELECT id FROM counted_runs WHERE map = ?)",
                name, period.slots.start, period.slots.stop, map_number,
            )
        )  # fmt: skip
        rows, columns = np.nonzero(layer.seconds)
        left, bottom = np.rint(np.divide(layer.grid.origin_map, CELL_M))
        cells = np.empty(len(rows), CELL)
        cells["x"], cells["y"] = columns + left, rows + bottom
        cells["seconds"] = layer.seconds[rows, columns]
        return layer.total_s, cells.tobytes()

    def episodes(
        self, period: Period = ALWAYS, condition: str = "1", *values: object
    ) -> sqlite3.Cursor:
        """Run, person, verb, object, start, end, score, x, y, id and cameras, oldest first."""
        return self.connection.execute(
            "SELECT run, person, verb, object, start_s, end_s, score, x_m, y_m, ifnull(id, ''),"
            " cameras FROM episodes WHERE start_s < ?2 AND end_s >= ?1 AND start_s >= ?1 -"
            " (SELECT max(longest_episode_s) + 1 FROM runs WHERE end_s + longest_episode_s >= ?1)"
            f" AND {condition} AND {COUNTED} ORDER BY start_s",
            (period.since_s, period.until_s, *values),
        )

    def _of_map(self, name: str, number: int) -> str:
        return name if number == self.map else f"{name}/{number}"


def _layer_of(rows: list[tuple[float, bytes]]) -> Layer:
    cells = np.frombuffer(b"".join(blob for _, blob in rows), CELL)
    total_s = float(sum(seconds for seconds, _ in rows))
    return Layer.of_cells(CELL_M, total_s, cells["x"], cells["y"], cells["seconds"])


def unpack_raster(grid_json: str, data: bytes) -> Raster:
    stored = json.loads(grid_json)
    origin_map, shape = tuple(stored["origin_map"]), tuple(stored["shape"])
    grid = Grid(stored["resolution_m"], origin_map, shape, stored["yaw_rad"])
    return Raster(grid, np.frombuffer(zlib.decompress(data), np.int8).reshape(grid.shape))


@contextmanager
def read_store(path: Path) -> Iterator[Store]:
    """One consistent view of the store at `path`, or of the space.db in that folder."""
    with connect(path) as connection:
        connection.execute("BEGIN")
        yield Store(connection)


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    path = path / "space.db" if path.is_dir() else path
    if not path.is_file():
        raise UserError(f"there is no store at {path}; `hoi run` and the map node write one")
    try:
        with closing(open_for_reading(path)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise UserError(f"cannot read the store {path}: {error}") from error
