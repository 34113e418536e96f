"""Whether two floor plans put the same building at the same coordinates."""

import cv2
import numpy as np

from hoi_mapping.floor.grid import FREE, Grid, Raster
from hoi_perception.util.arrays import Floats

_MIN_RESOLUTION_M = 0.1
_MAX_SIDE = 600
_MIN_SHARED = 0.5
"""Furniture moves between two mappings, so many obstacles may differ."""
_NEARLY_BEST = 0.9


def share_coordinates(old: Raster, new: Raster) -> bool:
    """True for a map that has grown or been edited; false for one remade from another origin."""
    if np.array_equal(old.cells, new.cells):
        corners = np.array([[0, 0], old.grid.shape[::-1]], float)
        return bool(np.abs(old.grid.to_map(corners) - new.grid.to_map(corners)).max() < 0.05)
    fewer, more = sorted(map(_obstacles_map, (old, new)), key=len)
    if not len(fewer):
        return True
    both = np.vstack([fewer, more])
    extent_m = np.ptp(both, axis=0)
    resolution_m = max(_MIN_RESOLUTION_M, float(extent_m.max()) / _MAX_SIDE)
    columns, rows = (2 * (extent_m / resolution_m + 2)).astype(int).tolist()  # Room to shift.
    grid = Grid(resolution_m, tuple(both.min(axis=0).tolist()), (rows, columns))
    template, image = _drawn(fewer, grid), cv2.dilate(_drawn(more, grid), np.ones((3, 3), np.uint8))
    # How many obstacles coincide, for each shift of one plan against the other.
    overlaps = np.fft.irfft2(np.fft.rfft2(image) * np.fft.rfft2(template).conj(), grid.shape)
    return bool(overlaps[0, 0] >= max(_MIN_SHARED * template.sum(), _NEARLY_BEST * overlaps.max()))


def _obstacles_map(floor: Raster) -> Floats:
    return floor.grid.to_map(np.argwhere(floor.cells > FREE)[:, ::-1] + 0.5)


def _drawn(points_map: Floats, grid: Grid) -> np.ndarray:
    cells = np.zeros(grid.shape, np.uint8)
    cells[grid.locate(points_map)[:2]] = 1
    return cells
