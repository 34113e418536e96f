"""The floor that a camera watches: where a person's torso would be in its image."""

import cv2
import numpy as np

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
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
