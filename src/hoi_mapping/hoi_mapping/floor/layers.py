"""A layer: where time went on one activity."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from hoi_mapping.floor.grid import Grid
from hoi_mapping.floor.zones import Corners, contains
from hoi_perception.util.arrays import Bools, Floats, Ints

BLUR_M = 0.3
"""About the error of a position from one camera."""
SPOT_RADIUS_M = 1.0
MARGIN_CELLS = 6
REACH_CELLS = 1000
"""A position further than this from the rest comes from a bad calibration, and is left out."""


@dataclass(frozen=True, slots=True)
class Layer:
    grid: Grid
    seconds: Floats
    """In each cell of `grid`."""
    total_s: float
    """With a position or without."""

    @classmethod
    def of_cells(cls, cell_m: float, total_s: float, x: Ints, y: Ints, seconds: Floats) -> Self:
        """`x` and `y` count cells from the map's origin. A cell may come many times."""
        near = _is_near_the_rest(x) & _is_near_the_rest(y)
        x, y, seconds = x[near], y[near], seconds[near]
        (left, columns), (bottom, rows) = _extent(x), _extent(y)
        cells = (y - bottom).astype(np.intp) * columns + (x - left)
        sums = np.bincount(cells, seconds, rows * columns).astype(float).reshape(rows, columns)
        return cls(Grid(cell_m, (left * cell_m, bottom * cell_m), (rows, columns)), sums, total_s)

    def seconds_by_cell(self) -> Floats:
        """A copy, for the caller to change."""
        return self.seconds.copy()


def cells_in(zone: Corners, grid: Grid) -> Bools:
    """The cells whose centre is in the zone."""
    corners = np.array(zone)
    low, high = corners.min(axis=0), corners.max(axis=0)
    window, _ = grid.window((low + high) / 2, float(np.linalg.norm(high - low)) / 2)
    rows, columns = np.mgrid[window]
    inside = np.zeros(grid.shape, dtype=bool)
    inside[window] = contains(zone, grid.to_map(np.stack([columns, rows], axis=-1) + 0.5))
    return inside


def busiest_spots(seconds: Floats, grid: Grid) -> Iterator[tuple[tuple[float, float], float]]:
    """The middle of each spot and the seconds spent within a metre, none of them counted twice."""
    left_s = seconds.copy()
    while left_s.any():
        smooth = cv2.GaussianBlur(left_s, (0, 0), SPOT_RADIUS_M / 2 / grid.resolution_m)
        row, column = np.unravel_index((smooth * (left_s > 0)).argmax(), grid.shape)
        peak_map = grid.to_map(np.array([column, row]) + 0.5)
        window, distances_m = grid.window(peak_map, SPOT_RADIUS_M)
        taken_s = left_s[window] * (distances_m <= SPOT_RADIUS_M)
        left_s[window] -= taken_s
        middle = (np.mgrid[window][::-1] * taken_s).sum(axis=(1, 2)) / taken_s.sum()
        x_m, y_m = grid.to_map(middle + 0.5).tolist()
        yield (x_m, y_m), float(taken_s.sum())


def heat(seconds: Floats, source: Grid, target: Grid) -> Floats:
    """Seconds by cell, smoothed onto another grid: 0 for never, 1 at the busiest place.

    The square root keeps a corridor visible beside a desk that is used all day.
    """
    smooth = cv2.GaussianBlur(seconds.astype(np.float32), (0, 0), BLUR_M / source.resolution_m)
    levels = np.sqrt(smooth / max(float(smooth.max()), 1e-9))
    origin, *steps = source.to_cells(target.to_map(np.array([[0, 0], [1, 0], [0, 1]]) + 0.5)) - 0.5
    target_to_source = np.column_stack([steps[0] - origin, steps[1] - origin, origin])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    resampled = cv2.warpAffine(levels, target_to_source, target.shape[::-1], flags=flags)
    return np.asarray(resampled.clip(0, 1), dtype=np.float32)


def _is_near_the_rest(values: Ints) -> Bools:
    middle = int(np.median(values[:: len(values) // 1000 + 1])) if len(values) else 0
    return np.abs(values - middle) <= REACH_CELLS


def _extent(values: Ints) -> tuple[int, int]:
    """The first cell and the count of cells that hold `values` and their blur."""
    low, high = (int(values.min()), int(values.max())) if len(values) else (0, 0)
    return low - MARGIN_CELLS, high - low + 1 + 2 * MARGIN_CELLS
