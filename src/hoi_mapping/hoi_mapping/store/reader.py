"""Reading a store, while it is being written too."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hoi_mapping.floor.grid import Grid, Raster
from hoi_mapping.floor.layers import Layer
from hoi_mapping.floor.zones import Zones
from hoi_mapping.store.schema import CELL, CELL_M, SLOT_S, open_for_reading
from hoi_perception.util.errors import UserError

_COUNTED = "+run IN (SELECT id FROM counted_runs)"


@dataclass(frozen=True, slots=True)
class Period:
    """Unix times."""

    since_s: float = 0.0
    until_s: float = 1e12

    def __post_init__(self) -> None:
        if not self.since_s < self.until_s:
            raise UserError("the period must end after it starts")


ALWAYS = Period()


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def document(self, name: str) -> Any:
        found = self._select("SELECT json FROM documents WHERE name = ?", name)
        return json.loads(found[0][0]) if found else None

    def zones(self) -> Zones:
        stored = self.document("zones") or {}
        return {name: tuple(map(tuple, corners)) for name, corners in stored.items()}

    def floor(self) -> Raster | None:
        stored = self.document("floor")
        if stored is None:
            return None
        origin_map, shape = tuple(stored["origin_map"]), tuple(stored["shape"])
        grid = Grid(stored["resolution_m"], origin_map, shape, stored["yaw_rad"])
        [(data,)] = self._select("SELECT data FROM documents WHERE name = 'floor'")
        return Raster(grid, np.frombuffer(zlib.decompress(data), np.int8).reshape(grid.shape))

    def span(self, period: Period = ALWAYS) -> tuple[float, float] | None:
        """The first and last recorded time within the period."""
        [(first_s, last_s)] = self._select(
            "SELECT max(min(start_s), ?1), min(max(end_s), ?2) FROM counted_runs"
            " WHERE end_s >= ?1 AND start_s < ?2",
            period.since_s,
            period.until_s,
        )
        return None if first_s is None else (first_s, last_s)

    def layer_names(self) -> list[str]:
        return [name for (name,) in self._select("SELECT DISTINCT layer FROM dwell")]

    def layer(self, name: str, period: Period = ALWAYS) -> Layer:
        """Takes in the whole of each quarter of an hour that the period touches."""
        rows = self._select(
            f"SELECT slot * {SLOT_S}, seconds, cells FROM dwell"
            f" WHERE layer = ? AND slot >= ? AND slot < ? AND {_COUNTED}",
            name,
            period.since_s // SLOT_S,
            period.until_s / SLOT_S,
        )
        starts_s, totals_s, blobs = zip(*rows, strict=True) if rows else ((), (), ())
        cells = np.frombuffer(b"".join(blobs), dtype=CELL)
        slots = np.repeat(np.arange(len(rows)), [len(blob) // CELL.itemsize for blob in blobs])
        return Layer.of_cells(
            CELL_M, np.array(starts_s), np.array(totals_s), slots, cells["x"], cells["y"],
            cells["seconds"],
        )  # fmt: skip

    def episodes(self, period: Period = ALWAYS, limit: int = -1) -> list[Any]:
        """Run, person, verb, object, start, end, score, x and y of those that overlap it."""
        columns = "run, person, verb, object, start_s, end_s, score, x_m, y_m"
        return self._overlapping(columns, f"ORDER BY start_s LIMIT {limit:d}", period)

    def episode_counts(self, period: Period = ALWAYS) -> dict[str, int]:
        return dict(self._overlapping("verb, count(*)", "GROUP BY verb", period))

    def _overlapping(self, columns: str, ending: str, period: Period) -> list[Any]:
        return self._select(
            f"SELECT {columns} FROM episodes WHERE start_s < ?2 AND end_s >= ?1 AND {_COUNTED}"
            f" AND start_s >= ?1 - (SELECT max(longest_episode_s) + 1 FROM runs) {ending}",
            period.since_s,
            period.until_s,
        )

    def _select(self, query: str, *values: object) -> list[Any]:
        return self._connection.execute(query, values).fetchall()


@contextmanager
def read_store(path: Path) -> Iterator[Store]:
    """One consistent view of the store at `path`, or of the space.db in that folder."""
    path = path / "space.db" if path.is_dir() else path
    if not path.is_file():
        raise UserError(f"there is no store at {path}; `hoi run` and the map node write one")
    try:
        with closing(open_for_reading(path)) as connection:
            connection.execute("BEGIN")
            yield Store(connection)
    except sqlite3.Error as error:
        raise UserError(f"cannot read the store {path}: {error}") from error
