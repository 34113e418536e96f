"""Whether a figure can be a person on the floor, or must be one on a screen or a poster.

One image fixes only a figure's size over its distance. Each size, from a toddler's to a tall
adult's, puts it at another place along the ray, and one place where a person can be is enough.
"""

import math

import numpy as np

from hoi_mapping.floor.grid import FREE, Raster
from hoi_mapping.floor.sight import walls_of
from hoi_mapping.fusion.single_view import Positions
from hoi_perception.util.arrays import Bools, Floats

_SIZES = np.linspace(0.35, 1.25, 37)
"""Relative to an average adult."""
_IS_ADULT = _SIZES > 0.84
_IS_TYPICAL = (_SIZES > 0.89) & (_SIZES < 1.13)
_HIGHEST_HIPS_M = 0.95 * _SIZES + np.where(_IS_ADULT, 1.0, 0.25)
"""An adult may be on a stage or a ladder, and a child on a chair."""
_TYPICAL_HIPS_M = (0.35, 1.1)
_LOWEST_M = -0.35
_BEYOND_WALL_M = np.where(_IS_ADULT, 0.6, -0.2)
"""A laser's map shows the front of a sofa or a bed as the wall."""
_DEPTH_TOLERANCE = 0.2


class Plausibility:
    def __init__(self, floor: Raster | None) -> None:
        self._floor: Raster | None = None
        if floor is not None:
            self.use_floor(floor)

    def use_floor(self, floor: Raster) -> None:
        self._floor, self._is_wall = floor, walls_of(floor).cells > 0

    def can_be_a_person(self, positions: Positions, row: int, camera_map: Floats) -> bool:
        ranges_m = _SIZES * positions.adult_range_m[row]
        direction = positions.directions_map[row, -1]
        hips_map = camera_map + ranges_m[:, None] * direction
        placed_at_m = math.dist(positions.points_map[row, -1], camera_map)
        is_seen = np.isfinite(positions.across_m2[row])
        drop_m = camera_map[2] - positions.points_map[row, is_seen, 2].min()
        lowest_m = camera_map[2] - drop_m * ranges_m / placed_at_m
        # Nobody is dismissed for being too low: a smaller person would explain that.
        fits = (hips_map[:, 2] <= _HIGHEST_HIPS_M) & (lowest_m >= min(_LOWEST_M, lowest_m.max()))
        if positions.has_depth[row]:
            misses_m = np.abs(ranges_m - placed_at_m)
            fits &= misses_m <= misses_m.min() + _DEPTH_TOLERANCE * placed_at_m
        if self._floor is not None and fits.any():
            fits &= self._is_in_sight(self._floor, hips_map, camera_map)
        return bool(fits.any())

    def _is_in_sight(self, floor: Raster, hips_map: Floats, camera_map: Floats) -> Bools:
        offsets = hips_map[:, :2] - camera_map[:2]
        distances_m = np.linalg.norm(offsets, axis=1)
        steps_m = np.arange(0, distances_m[-1], floor.grid.resolution_m / 2)
        path = camera_map[:2] + steps_m[:, None] * offsets[-1] / max(distances_m[-1], 1e-6)
        rows, columns, is_mapped = floor.grid.locate(path)
        # A camera often hangs in a wall's cells, so walls count from the first free one.
        is_wall = is_mapped & self._is_wall[rows, columns]
        is_free = is_mapped & ~is_wall & (floor.cells[rows, columns] == FREE)
        wall_m = steps_m[np.logical_or.accumulate(is_free) & is_wall].min(initial=np.inf)
        # What a map shows as a wall may be a counter, with an ordinary adult behind it.
        rows, columns, is_mapped = floor.grid.locate(hips_map[:, :2])
        is_ordinary = _IS_TYPICAL & is_mapped & (floor.cells[rows, columns] == FREE)
        is_ordinary &= hips_map[:, 2] == np.clip(hips_map[:, 2], *_TYPICAL_HIPS_M)
        return np.asarray((distances_m < wall_m + _BEYOND_WALL_M) | is_ordinary)
