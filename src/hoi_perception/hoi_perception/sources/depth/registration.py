"""Depth from one camera, moved onto the pixels of another."""

import cv2
import numpy as np

from hoi_perception.geometry.intrinsics import Lens
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats

_WIDEST_RAY = 3.0  # The tangent of 72 degrees off the axis.
_CELL_PX = 1.3  # A little coarser than the depth picture, so that surfaces land without gaps.
_ENOUGH_COLUMNS = 400  # Finer than a hand across a room. Time goes by the number of points.
_RAY_STEP_PX = 4


class Registration:
    """Depth points fall on a pinhole grid at the colour camera, where the nearest one wins.

    Each colour pixel then looks its cell up, so both distortions are worked out only once.
    """

    def __init__(self, depth_lens: Lens, colour_lens: Lens) -> None:
        self._step_px = step = max(1, round(depth_lens.size[0] / _ENOUGH_COLUMNS))
        self._depth_rays = _rays(depth_lens)[::step, ::step].reshape(-1, 2).T.copy()
        focal_px = min(depth_lens.matrix[0, 0] / step, colour_lens.matrix[0, 0])
        self._cells_per_ray = float(focal_px) / _CELL_PX
        cells = _rays(colour_lens) * self._cells_per_ray
        reach = _WIDEST_RAY * self._cells_per_ray
        self._corner = np.maximum(cells.min(axis=(0, 1)), -reach)
        self._grid = (np.minimum(cells.max(axis=(0, 1)), reach) - self._corner + 2).astype(int)
        self._cell_of_pixel = np.rint(cells - self._corner).astype(np.int16)

    def apply(self, depth_m: Floats, colour_from_depth: Transform) -> Floats:
        """NaN where the depth camera saw nothing."""
        rotation = colour_from_depth.rotation.astype(np.float32)
        points = rotation[:, :2] @ self._depth_rays
        points += rotation[:, 2:]
        points *= depth_m[:: self._step_px, :: self._step_px].reshape(-1)
        points += colour_from_depth.translation.astype(np.float32)[:, None]
        width, height = self._grid.tolist()
        z = points[2]
        with np.errstate(divide="ignore", invalid="ignore"):
            x, y = np.rint(points[:2] * (self._cells_per_ray / z) - self._corner[:, None])
        lands = (z > 0) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
        grid = np.full(height * width, np.inf, np.float32)
        np.minimum.at(grid, y[lands].astype(np.intp) * width + x[lands].astype(np.intp), z[lands])
        grid[np.isinf(grid)] = np.nan
        return np.asarray(
            cv2.remap(
                grid.reshape(height, width),
                self._cell_of_pixel,
                np.empty(0),
                cv2.INTER_NEAREST,
                borderValue=np.nan,
            ),
            np.float32,
        )


def _rays(lens: Lens) -> Floats:
    """(height, width, 2): each pixel's ray at z = 1, interpolated between every fourth."""
    width, height = lens.size
    step = _RAY_STEP_PX
    columns, rows = ((np.arange(-1, side // step + 2) + 0.5) * step - 0.5 for side in lens.size)
    coarse = lens.rays(np.stack(np.meshgrid(columns, rows), axis=-1))[..., :2].astype(np.float32)
    fine = np.asarray(cv2.resize(coarse, None, fx=step, fy=step), np.float32)
    return fine[step : step + height, step : step + width]
