"""Where one placed camera puts each person: on the ray to their hips, at an uncertain range."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from hoi_mapping.fusion import ranging
from hoi_mapping.fusion.boxed import place_box
from hoi_mapping.fusion.gaussians import Gaussians
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.landmarks import HIPS, SHOULDERS, VISIBLE, Landmark
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import Body
from hoi_perception.util.arrays import Bools, Floats

_JOINT_SIGMA_M = 0.05
"""How far two views disagree about where in the body a joint is."""
_POINTING_SIGMA_RAD = 0.01
"""The error of a good calibration."""
_LIMB_SIGMA_M = 0.15
_SPEED_SIGMA_M_S = 1.0
_MATCHING_AGE_S = 0.4
"""Caps the uncertainty of old views, or a stalled camera would match anyone in the room."""
_RAY_TRUST = 3.0
_LEGS_SIGMA_M = 0.3


@dataclass(frozen=True, slots=True)
class Positions:
    """Parallel arrays: people, then the 33 landmarks with the point between the hips after them."""

    points_map: Floats
    directions_map: Floats
    across_m2: Floats
    along_m2: Floats
    adult_range_m: Floats
    """For each person, the range if they were an average adult; NaN if no torso shows that."""
    sizes: Floats
    """Relative to an average adult, where the feet or depth show it; otherwise NaN."""
    has_depth: Bools

    def __getitem__(self, rows: list[int]) -> "Positions":
        return Positions(*(getattr(self, each.name)[rows] for each in fields(self)))

    def hips(self, age_s: float) -> Gaussians:
        """With errors wide enough to match people by."""
        return self._aged(-1, min(age_s, _MATCHING_AGE_S), 1.0)

    def for_triangulation(self, age_s: float) -> Gaussians:
        """All points, with more trust in the rays.

        Someone short, or on a step, misleads every camera's range alike, so ranges do not average
        out as rays do. They should decide only what the rays leave open.
        """
        return self._aged(slice(None), age_s, _RAY_TRUST)

    def _aged(self, which: int | slice, age_s: float, ray_trust: float) -> Gaussians:
        moved_m2 = (_SPEED_SIGMA_M_S * age_s) ** 2
        return Gaussians.along_rays(
            self.points_map[:, which],
            self.directions_map[:, which],
            self.across_m2[:, which] / ray_trust + moved_m2,
            self.along_m2[:, which] + moved_m2,
        )


def place(
    bodies: Sequence[Body], sizes: Floats, intrinsics: Intrinsics, pose: Transform
) -> Positions:
    """`sizes` are the people's as far as known, relative to an average adult."""
    pixels = np.array([body.landmarks_px for body in bodies], dtype=np.float64)
    shape_m = np.array([body.landmarks_hips_m for body in bodies], dtype=np.float64)
    visibility = np.array([body.visibility for body in bodies], dtype=np.float64)
    visibility[((pixels < 0) | (pixels > intrinsics.size)).any(axis=-1)] = 0
    seen = visibility >= VISIBLE
    box_only = seen.sum(axis=1) < 3
    seen[box_only] = False

    pixels = np.concatenate([pixels, pixels[:, HIPS].mean(axis=1, keepdims=True)], axis=1)
    rays = intrinsics.rays(pixels)
    rays /= np.sqrt(np.einsum("...i,...i", rays, rays))[..., None]
    skeletons = ranging.Skeletons(rays[:, :-1], rays[:, -1], shape_m, visibility, pose)
    image_m, sigma_m, feet_share = ranging.from_image(skeletons, sizes)
    range_m, measured_m = image_m, _measured_points(bodies)
    if measured_m is not None:
        range_m, sigma_m = ranging.from_depth(skeletons, measured_m, range_m, sigma_m)
    by_depth = range_m != image_m
    has_torso = seen[:, SHOULDERS].any(axis=1)
    adult_m = np.where(has_torso, skeletons.adult_range_m, np.nan)
    sizes = np.where(by_depth | (feet_share > 0.5), range_m / adult_m, np.nan)

    ranges_m = np.column_stack([skeletons.landmark_ranges_m(range_m), range_m])
    # Without a torso, the pose network's hips are a wild guess.
    for row in np.flatnonzero(~has_torso & ~by_depth).tolist():
        if box_only[row]:
            hips, sigma_m[row] = place_box(bodies[row].xyxy, intrinsics, pose)
        elif (over_feet := ranging.above_the_feet(skeletons, row)) is not None:
            hips, sigma_m[row] = over_feet, _LEGS_SIGMA_M
        else:
            continue
        ranges_m[row, -1] = np.linalg.norm(hips)
        rays[row, -1] = hips / ranges_m[row, -1]
    along_m2 = np.repeat(sigma_m[:, None] ** 2, ranges_m.shape[1], axis=1)
    along_m2[:, :-1] += _LIMB_SIGMA_M**2
    if measured_m is not None:
        has_depth = np.isfinite(measured_m[..., 2])
        ranges_m[:, :-1][has_depth] = np.linalg.norm(measured_m[has_depth], axis=-1)
        along_m2[:, :-1][has_depth] = _JOINT_SIGMA_M**2
    across_m2 = (_JOINT_SIGMA_M + _POINTING_SIGMA_RAD * ranges_m) ** 2
    across_m2[:, -1] *= np.where(seen[:, HIPS].all(axis=1), 1, 6)
    across_m2[:, :-1][~seen] = along_m2[:, :-1][~seen] = np.inf
    directions = rays @ pose.rotation.T
    points = pose.translation + directions * ranges_m[..., None]
    sizes = np.clip(sizes, *ranging.SIZE_LIMITS)
    return Positions(points, directions, across_m2, along_m2, adult_m, sizes, by_depth)


def _measured_points(bodies: Sequence[Body]) -> Floats | None:
    if all(body.landmarks_camera_m is None for body in bodies):
        return None
    nowhere = np.full((len(Landmark), 3), np.nan)
    measured = [body.landmarks_camera_m for body in bodies]
    return np.array([nowhere if points is None else points for points in measured], np.float64)
