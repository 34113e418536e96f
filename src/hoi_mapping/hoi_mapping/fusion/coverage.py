"""The floor that a camera watches: where a person's torso would be in its image."""

import cv2
import numpy as np

from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.sight import outlines_map, seen_floor
from hoi_mapping.floor.zones import contains
from hoi_mapping.records import View
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.geometry.turns import Turn
from hoi_perception.util.arrays import Floats

_TORSO_HEIGHTS_M = (0.7, 1.3)
_MAX_RANGE_M = 12.0
_MIN_PIXELS_PER_M = 30.0
"""At which an adult is 50 pixels tall."""
_SIMPLIFY_M = 0.05


def view_cone(intrinsics: Intrinsics) -> Floats:
    """(N, 3) points of the optical frame whose convex hull is the space in view."""
    steps = np.linspace(0, 1, 9)
    pixels = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) * intrinsics.size
    rays = intrinsics.rays(pixels)
    range_m = min(intrinsics.matrix[0, 0] / _MIN_PIXELS_PER_M, _MAX_RANGE_M)
    return np.vstack([np.zeros(3), rays * range_m / np.linalg.norm(rays, axis=1, keepdims=True)])


def footprint_map(cone: Floats, pose: Transform) -> Floats:
    """(corners, 2): the part of the cone at the height of a torso, seen from above."""
    points = cone @ pose.rotation.T
    heights_m = points[:, 2] + pose.translation[2]
    inside = [points[heights_m == np.clip(heights_m, *_TORSO_HEIGHTS_M)]]
    for height_m in _TORSO_HEIGHTS_M:
        is_above = heights_m > height_m
        above, below = points[is_above, None], points[~is_above]
        share = (heights_m[is_above, None] - height_m) / (above[..., 2] - below[:, 2])
        inside.append((above + share[..., None] * (below - above)).reshape(-1, 3))
    xy = np.concatenate(inside)[:, :2].astype(np.float32)
    corners = cv2.approxPolyDP(cv2.convexHull(xy), _SIMPLIFY_M, True)[:, 0] if len(xy) else xy
    return corners + pose.translation[:2] if len(corners) >= 3 else np.empty((0, 2))


def ignored_rays(view: View, intrinsics: Intrinsics) -> list[Floats]:
    """Each `ignore` polygon on the plane z = 1 of the optical frame."""
    turn = Turn(view.interactions.quarter_turns, intrinsics.size)
    polygons = [np.array(polygon) for polygon in view.ignore]
    scale = turn.size if all(polygon.max() <= 1 for polygon in polygons) else 1
    corners_px = (turn.inverse.points(np.clip(each * scale, 0, turn.size)) for each in polygons)
    return [intrinsics.rays(each)[:, :2] for each in corners_px]


def without_ignored(
    footprint: Floats, intrinsics: Intrinsics, pose: Transform, ignored: list[Floats]
) -> Floats:
    """Leaves out the floor on which the middle of a torso is inside an ignored polygon."""
    if not ignored:
        return footprint
    seen = seen_floor(pose.translation, footprint, None)
    rows, columns = np.nonzero(seen.cells)
    xy_map = seen.grid.to_map(np.column_stack([columns, rows]) + 0.5)
    torsos = pose.inverse().apply(np.insert(xy_map, 2, np.mean(_TORSO_HEIGHTS_M), axis=1))
    # A torso that is only partly in the image is seen at its edge.
    low, high = intrinsics.rays(np.outer((0.02, 0.98), intrinsics.size))[:, :2]
    rays = np.clip(torsos[:, :2] / np.maximum(torsos[:, 2:], 1e-6), low, high)
    cells = seen.cells.copy()
    cells[rows, columns] = ~np.any([contains(each.tolist(), rays) for each in ignored], axis=0)
    rings = outlines_map(Raster(seen.grid, cells))
    # Each cut from the first corner to a ring is followed both ways, so it encloses nothing.
    path = [part for ring in rings for part in (ring, ring[:1], rings[0][:1])]
    return np.vstack([np.empty((0, 2)), *path])
