"""Named polygons on the floor."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from hoi_perception.util.arrays import Bools, Floats, Ints

Corners = tuple[tuple[float, float], ...]
MAX_ZONE_SIDE_M = 1000
WHOLE_SITE = "(whole site)"
"""Stands in for a zone's name in answers about everyone, with a position or without."""

# The margins of zone events and of stored visits, so that neither flickers at a border.
INSIDE_M, ENTER_S = 0.2, 0.4
LINGER_S = 2.0
"""Someone who stops just inside a zone enters it after this long."""
OUTSIDE_M = 0.3
MAX_GAP_S = 3.0
"""How long someone stays in their zones without a position."""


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


def _check_name(name: str) -> str:
    if name.strip() in ("", WHOLE_SITE):
        raise ValueError(f"{name!r} cannot be a zone's name")
    return name


ZoneName = Annotated[str, AfterValidator(_check_name)]
Zones = Mapping[str, Corners]


def contains(corners: Corners, xy_map: Floats) -> Bools:
    """Which of (..., 2) points are inside. A point on a shared edge belongs to one zone only."""
    x, y = xy_map[..., 0], xy_map[..., 1]
    inside = np.zeros(x.shape, dtype=bool)
    for (x0, y0), (x1, y1) in zip(corners, (*corners[1:], corners[0]), strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


def in_bounds(corners: Corners, x: Floats, y: Floats, margin_m: float = 0.0) -> Ints:
    """The indices of the points in the zone's bounding box, which is far quicker to test."""
    left, bottom = (np.min(corners, axis=0) - margin_m).tolist()
    right, top = (np.max(corners, axis=0) + margin_m).tolist()
    return np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))


def border_distances_m(corners: Corners, xy_map: Floats) -> Floats:
    """From each of (N, 2) points to the zone's nearest edge."""
    nearest_m = np.full(len(xy_map), np.inf)
    for start, end in zip(np.array(corners), np.roll(corners, -1, axis=0), strict=True):
        edge, offsets = end - start, xy_map - start
        along = np.clip(offsets @ edge / max(edge @ edge, 1e-12), 0, 1)
        nearest_m = np.minimum(nearest_m, np.hypot(*(offsets - along[:, None] * edge).T))
    return nearest_m


def zones_at(zones: Zones, xy_map: Floats) -> list[tuple[str, ...]]:
    """The zones that hold each of (N, 2) points; none for a NaN point."""
    found, own = np.empty(len(xy_map), object), np.empty(1, object)
    found.fill(())
    for name, corners in zones.items():
        near, own[0] = in_bounds(corners, xy_map[:, 0], xy_map[:, 1]), (name,)
        found[near[contains(corners, xy_map[near])]] += own
    return list(found.tolist())
