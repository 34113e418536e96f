"""Rasters on the floor, laid out as `nav_msgs/OccupancyGrid`: row 0 is the bottom row."""

from dataclasses import dataclass
from math import cos, sin

import numpy as np
from numpy.typing import NDArray

from hoi_perception.util.arrays import Bools, Floats, Ints

Cells = NDArray[np.int8]
FREE, OCCUPIED, UNKNOWN = 0, 100, -1

EMPTY_RESOLUTION_M = 0.05
EMPTY_MARGIN_M = 10
EMPTY_RADIUS_M = 100


@dataclass(frozen=True, slots=True)
class Grid:
    resolution_m: float
    origin_map: tuple[float, float]
    """The outer corner of the bottom-left cell."""
    shape: tuple[int, int]
    """Rows and columns."""
    yaw_rad: float = 0.0

    @property
    def _axes_map(self) -> Floats:
        along, across = cos(self.yaw_rad), sin(self.yaw_rad)
        return np.array([[along, across], [-across, along]])

    def to_cells(self, xy_map: Floats) -> Floats:
        """(..., 2) points as column and row, with fractions: a cell's centre ends in .5."""
        return np.asarray((xy_map - self.origin_map) @ self._axes_map.T / self.resolution_m)

    def to_map(self, column_row: Floats) -> Floats:
        return np.asarray(column_row @ self._axes_map * self.resolution_m + self.origin_map)

    def locate(self, xy_map: Floats) -> tuple[Ints, Ints, Bools]:
        """Each point's row and column, clipped to the grid, and whether it lies on the grid."""
        cells = np.floor(self.to_cells(xy_map))
        clipped = np.clip(cells, 0, (self.shape[1] - 1, self.shape[0] - 1)).astype(int)
        return clipped[..., 1], clipped[..., 0], np.asarray((cells == clipped).all(axis=-1))

    def window(self, xy_map: Floats, reach_m: float) -> tuple[tuple[slice, slice], Floats]:
        """The cells of a square around a point, and each one's distance from it in metres."""
        centre, reach = self.to_cells(xy_map), reach_m / self.resolution_m
        low, high = np.clip([centre - reach, centre + reach + 1], 0, self.shape[::-1]).astype(int)
        columns, rows = (np.arange(low[axis], high[axis]) + 0.5 - centre[axis] for axis in (0, 1))
        distances_m = np.hypot(columns[None], rows[:, None]) * self.resolution_m
        return (slice(low[1], high[1]), slice(low[0], high[0])), distances_m


@dataclass(frozen=True, slots=True)
class Raster:
    """A floor plan, a layer or a mask: 0 to 100 in each cell, or -1 for unknown."""

    grid: Grid
    cells: Cells


def empty_floor(xy_map: Floats) -> Raster:
    """Used when there is no map: free floor around (N, 2) points, ignoring far outliers."""
    middle = np.median(xy_map, axis=0)
    low = np.floor(np.maximum(xy_map.min(axis=0), middle - EMPTY_RADIUS_M) - EMPTY_MARGIN_M)
    high = np.ceil(np.minimum(xy_map.max(axis=0), middle + EMPTY_RADIUS_M) + EMPTY_MARGIN_M)
    columns, rows = np.rint((high - low) / EMPTY_RESOLUTION_M).astype(int).tolist()
    grid = Grid(EMPTY_RESOLUTION_M, (float(low[0]), float(low[1])), (rows, columns))
    return Raster(grid, np.full(grid.shape, FREE, dtype=np.int8))
