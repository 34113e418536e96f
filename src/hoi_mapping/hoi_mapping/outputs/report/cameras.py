"""For the report: how long each camera was alive, and the floor that it saw."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from hoi_mapping.floor.grid import Grid, Raster
from hoi_mapping.floor.sight import SIGHT_M
from hoi_mapping.store.reader import Period, Store
from hoi_mapping.store.schema import DAY_S

MAX_SIGHTS = 100
"""Of a camera that moves, those that lasted longest are drawn."""
_MAX_SIDE = 2000
_MOVED_M = 1.0


@dataclass(frozen=True, slots=True)
class Camera:
    name: str
    alive_s: float
    xy_map: tuple[float, float] | None
    """None for one that moved about, or was never placed."""
    seen: Raster | None


def cameras_of(store: Store, period: Period, map_number: int) -> list[Camera]:
    alive_s: defaultdict[str, float] = defaultdict(float)
    sights = defaultdict(list)
    for name, sight, seconds in store.select(
        "SELECT camera, CASE WHEN map = ?3 THEN sight END AS seen,"
        " total(min(watches.end_s, ?2) - max(watches.start_s, ?1)) AS seconds"
        " FROM watches CROSS JOIN counted_runs ON id = run"
        f" WHERE watches.start_s BETWEEN ?1 - {DAY_S} AND ?2 AND watches.end_s > ?1"
        " GROUP BY camera, seen ORDER BY camera, seconds DESC",
        *(period.since_s, period.until_s, map_number),
    ):
        alive_s[name] += seconds
        if sight is not None:
            sights[name].append(sight)
    cameras = []
    for name, seconds in alive_s.items():
        views = [store.sight(number) for number in sights[name][:MAX_SIGHTS]]
        is_fixed = bool(views) and np.ptp([xy for xy, _ in views], axis=0).max() < _MOVED_M
        seen = _union([each for _, each in views])
        cameras.append(Camera(name, seconds, views[0][0] if is_fixed else None, seen))
    return cameras


def _union(views: list[Raster]) -> Raster | None:
    seen_map = [each.grid.to_map(np.argwhere(each.cells)[:, ::-1] + 0.5) for each in views]
    points = np.vstack([np.empty((0, 2)), *seen_map])
    if not len(points):
        return None
    extent_m = np.ptp(points, axis=0)
    resolution_m = max(SIGHT_M, float(extent_m.max()) / _MAX_SIDE)
    columns, rows = (extent_m / resolution_m + 2).astype(int).tolist()
    grid = Grid(
        resolution_m, tuple((points.min(axis=0) - resolution_m / 2).tolist()), (rows, columns)
    )
    cells = np.zeros(grid.shape, np.int8)
    cells[grid.locate(points)[:2]] = 1
    return Raster(grid, cells)
