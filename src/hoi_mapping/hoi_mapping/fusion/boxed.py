"""Places a person from their box alone, as when only their legs are in view."""

import math

import numpy as np

from hoi_mapping.fusion import ranging
from hoi_perception.geometry import boxes
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats

_BOX_M = 1.6
_SIZE_SIGMA = 0.3
"""As a share of the range. A box that a desk cuts short misleads by the feet and the size alike."""
_TOE_M = 0.12
"""From the box's edge, which the nearest toe or heel touches, to the point under the hips."""
_BORDER = 0.01
_LARGEST_SIZE = 1.3


def place_box(xyxy: Floats, intrinsics: Intrinsics, pose: Transform) -> tuple[Floats, float]:
    """The hips in the optical frame, and the sigma of their range."""
    ends_px = _head_and_foot_px(xyxy, intrinsics, pose)
    head, foot = (ray / np.linalg.norm(ray) for ray in intrinsics.rays(ends_px))
    margin_px = _BORDER * max(intrinsics.size)
    far_px = np.subtract(intrinsics.size, margin_px)
    head_is_cut, foot_is_cut = (((end < margin_px) | (end > far_px)).any() for end in ends_px)
    size_m = _BOX_M / max(math.dist(head, foot), 0.016)
    down = pose.rotation @ foot
    foot_m = pose.translation[2] / -down[2] if down[2] < 0 < pose.translation[2] else math.inf
    if foot_is_cut or foot_m > _LARGEST_SIZE * size_m:
        return (head + foot) / 2 * size_m, _SIZE_SIGMA * size_m
    hips_map = pose.translation + down * foot_m
    hips_map[:2] += _TOE_M * down[:2]
    hips_map[2] = ranging.HIPS_HEIGHT_M * (1 if head_is_cut else min(foot_m / size_m, 1))
    return pose.inverse().apply(hips_map), _SIZE_SIGMA * foot_m


def _head_and_foot_px(xyxy: Floats, intrinsics: Intrinsics, pose: Transform) -> Floats:
    """The middles of the box's upper and lower side, however the camera is rolled."""
    centre = boxes.centres(xyxy)
    up = pose.rotation[2]
    down_px = intrinsics.rays(centre)[:2] * up[2] - up[:2]
    axis = int(abs(down_px[1]) >= abs(down_px[0]))
    half = np.zeros(2)
    half[axis] = math.copysign(xyxy[axis + 2] - centre[axis], down_px[axis])
    return np.array([centre - half, centre + half])
