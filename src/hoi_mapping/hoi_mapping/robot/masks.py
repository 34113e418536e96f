"""Masks for Nav2's stock keepout and speed filters."""

from collections.abc import Collection, Iterable

import numpy as np

from hoi_mapping.floor.grid import UNKNOWN, Cells, Grid, Raster
from hoi_mapping.robot.reachability import Disc

LETHAL = 100
COSTLY = 99
"""The keepout filter makes this a cost of 251, the highest that planners will still cross."""
RIM = 90
RIM_M = 0.5
"""Nav2 does not inflate a keepout mask, so a slope round each disc keeps paths off its edge."""
NO_LIMIT = 0
SPEED_BASE, SPEED_MULTIPLIER = 100.0, -1.0
"""The speed filter's limit in percent is base + cell x multiplier."""


def keepout_mask(
    grid: Grid, discs: Iterable[Disc], lethal: Collection[Disc], quiet: Cells | None
) -> Raster:
    """The background is unknown, not 0, which would turn the costmap's unknown cells free."""
    cells = np.full(grid.shape, UNKNOWN, dtype=np.int8) if quiet is None else quiet.copy()
    for disc in discs:
        outer_m = disc.radius_m + RIM_M
        window, distances_m = grid.window(disc.xy_map, outer_m)
        # A costly disc is steepest in the middle, so the cheapest way out is away from the person.
        cost = np.rint(np.interp(distances_m, (0, disc.radius_m, outer_m), (COSTLY, RIM, 0)))
        if disc in lethal:
            cost[distances_m <= disc.radius_m] = LETHAL
        cells[window] = np.maximum(cells[window], np.where(cost > 0, cost, UNKNOWN))
    return Raster(grid, cells)


def speed_mask(grid: Grid, limits: Iterable[tuple[Disc, int]]) -> Raster:
    """Limits are 1 to 99 percent: to Nav2 a limit of 0 means none. The slowest one wins."""
    cells = np.full(grid.shape, NO_LIMIT, dtype=np.int8)
    for disc, percent in limits:
        window, distances_m = grid.window(disc.xy_map, disc.radius_m)
        cell = round((percent - SPEED_BASE) / SPEED_MULTIPLIER)
        cells[window] = np.maximum(cells[window], (distances_m <= disc.radius_m) * cell)
    return Raster(grid, cells)
