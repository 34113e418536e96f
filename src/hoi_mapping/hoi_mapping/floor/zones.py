"""Named polygons on the floor."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from hoi_perception.util.arrays import Bools, Floats

Corners = tuple[tuple[float, float], ...]
MAX_ZONE_SIDE_M = 1000


def _check_shape(corners: Corners) -> Corners:
    starts = np.array(corners) - corners[0]
    if np.ptp(starts, axis=0).max() > MAX_ZONE_SIDE_M:
        raise ValueError(f"the zone is over {MAX_ZONE_SIDE_M} m wide; give its corners in metres")
    edges = np.roll(starts, -1, axis=0) - starts
    offsets = starts[None] - starts[:, None]
    sides = edges[:, None, 0] * offsets[..., 1] - edges[:, None, 1] * offsets[..., 0]
    if np.abs(sides).max() < 1e-9:
        raise ValueError("the corners lie on one line")
    straddles = sides * np.roll(sides, -1, axis=1) < -1e-12
    if (straddles & straddles.T).any():
        raise ValueError("the edges cross; list the corners in order around the zone")
    return corners


Polygon = Annotated[Corners, Field(min_length=3, max_length=1000), AfterValidator(_check_shape)]
Zones = Mapping[str, Corners]


def contains(corners: Corners, xy_map: Floats) -> Bools:
    """Which of (..., 2) points are inside. A point on a shared edge belongs to one zone only."""
    x, y = xy_map[..., 0], xy_map[..., 1]
    inside = np.zeros(x.shape, dtype=bool)
    for (x0, y0), (x1, y1) in zip(corners, (*corners[1:], corners[0]), strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


def zones_at(zones: Zones, xy_map: Floats) -> list[tuple[str, ...]]:
    """The zones that hold each of (N, 2) points; none for a NaN point."""
    found: list[tuple[str, ...]] = [()] * len(xy_map)
    for name, corners in zones.items():
        for index in np.flatnonzero(contains(corners, xy_map)).tolist():
            found[index] += (name,)
    return found
