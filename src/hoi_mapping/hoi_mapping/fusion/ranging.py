"""How far a person's hips are from one camera: by depth, by the feet, or by body size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hoi_perception.geometry.landmarks import (
    ANKLES,
    HEELS,
    HIPS,
    SHOULDERS,
    TOES,
    VISIBLE,
    Landmark,
)
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats

HIPS_HEIGHT_M = 0.9
SIZE_LIMITS = (0.4, 1.15)
"""Relative to an average adult."""
FEET = np.array([ANKLES, HEELS, TOES])
"""Parts by sides."""
_FEET_HEIGHTS_M = np.array([[0.08], [0.04], [0.02]])
_FOOT_HEIGHT_SIGMA_M = 0.04
_STANCE_SIGMA_M = 0.12
_SIZE_SIGMA = 0.12
"""As a share of the range: people differ in size, and the pose network sees an average one."""
_LOWER_FLOOR_SHARE = 0.3
"""Of the range by which the feet undercut the size: the cause may also be a step down."""
_DEPTH_SIGMA_M = 0.06
_TORSO_M = 0.5
_RANGE_LIMITS_M = (0.2, 100.0)
# The face and the hands have many landmarks close together, which would outvote the limbs.
_SIZE_WEIGHTS = np.where(np.arange(len(Landmark)) <= Landmark.RIGHT_MOUTH, 0.2, 1.0)
_SIZE_WEIGHTS[Landmark.LEFT_WRIST : Landmark.RIGHT_THUMB + 1] = 0.1


@dataclass(frozen=True)
class Skeletons:
    """The people in one image. Rays have length 1 and are in the optical frame."""

    rays: Floats
    hip_rays: Floats
    shape_m: Floats
    """The pose network's body. It saw a crop, so z runs along the ray to the hips."""
    visibility: Floats
    pose: Transform

    @cached_property
    def cosines(self) -> Floats:
        """Of the angle between each landmark's ray and the hips'."""
        return np.asarray(np.maximum(np.einsum("nli,ni->nl", self.rays, self.hip_rays), 0.1))

    @cached_property
    def adult_range_m(self) -> Floats:
        """If each were an average adult: the body's spread in metres over its spread in angle."""
        weights = _SIZE_WEIGHTS * (self.visibility**2 + 0.01)
        weights /= weights.sum(axis=1, keepdims=True)
        angle = np.maximum(_spread(self.rays / self.cosines[..., None], weights), 1e-6)
        centre_m = _spread(self.shape_m[..., :2], weights) / angle
        hips_m = centre_m - (weights * self.shape_m[..., 2]).sum(axis=1)
        return np.asarray(np.clip(hips_m, *_RANGE_LIMITS_M))

    def depths_m(self, hip_range_m: Floats) -> Floats:
        """How much farther than the hips each landmark is, which is less for a child."""
        sizes = np.clip(hip_range_m / self.adult_range_m, SIZE_LIMITS[0], 1)
        return np.asarray(sizes[:, None] * self.shape_m[..., 2])

    def landmark_ranges_m(self, hip_range_m: Floats) -> Floats:
        return (hip_range_m[:, None] + self.depths_m(hip_range_m)) / self.cosines


def from_image(skeletons: Skeletons, sizes: Floats) -> tuple[Floats, Floats, Floats]:
    """Ranges, their sigmas, and how far each range follows the feet, from 0 to 1.

    Feet that are nearer than the size says are a child's. Feet that are much farther are off the
    floor, as on a stage or a bed. `sizes` are the best known, relative to an average adult.
    """
    adult_m = skeletons.adult_range_m
    size_m = adult_m * sizes
    feet_m, feet_sigma_m = _by_feet(skeletons)
    z_score = np.maximum(feet_m - adult_m, 0) / np.hypot(_SIZE_SIGMA * adult_m, feet_sigma_m)
    on_the_floor = np.exp(-((z_score / 2) ** 4))
    shortfall_m = np.maximum(adult_m - feet_m - feet_sigma_m, 0)
    size_sigma_m = np.hypot(_SIZE_SIGMA * size_m, shortfall_m)
    gain = on_the_floor * size_sigma_m**2 / (size_sigma_m**2 + feet_sigma_m**2)
    sigma_m = np.hypot(size_sigma_m * np.sqrt(1 - gain), _LOWER_FLOOR_SHARE * shortfall_m)
    return size_m + gain * (feet_m - size_m), sigma_m, gain


def above_the_feet(skeletons: Skeletons, row: int) -> Floats | None:
    """The hips of someone who shows only their legs, in the optical frame."""
    pose = skeletons.pose
    rays_map = skeletons.rays[row, FEET] @ pose.rotation.T
    usable = (skeletons.visibility[row, FEET] >= VISIBLE) & (rays_map[..., 2] < -0.02)
    if not usable.any() or pose.translation[2] <= _FEET_HEIGHTS_M.max():
        return None
    drops_m = np.broadcast_to(pose.translation[2] - _FEET_HEIGHTS_M, usable.shape)[usable]
    feet_map = pose.translation + rays_map[usable] * (drops_m / -rays_map[usable, 2])[:, None]
    return pose.inverse().apply(np.append(feet_map[:, :2].mean(axis=0), HIPS_HEIGHT_M))


def from_depth(
    skeletons: Skeletons, points_camera_m: Floats, range_m: Floats, sigma_m: Floats
) -> tuple[Floats, Floats]:
    """Ranges and their sigmas, with the given ones kept for people who have no depth."""
    along_m = np.einsum("nli,ni->nl", points_camera_m, skeletons.hip_rays)
    hips_m = _known_mean(along_m[:, HIPS])
    up_along_ray = skeletons.hip_rays @ skeletons.pose.rotation[2]
    upright_m = _known_mean(along_m[:, SHOULDERS]) - _TORSO_M * up_along_ray
    # Seated, the hips' pixels show the lap. Shoulders that are about above them correct for it.
    measured_m = np.where(np.abs(hips_m - upright_m) < 0.3, (hips_m + upright_m) / 2, hips_m)
    guessed_m = np.where(
        np.isnan(upright_m), _known_mean(along_m - skeletons.shape_m[..., 2]), upright_m
    )
    cases = [np.isfinite(measured_m), np.isfinite(guessed_m)]
    noise_m = 0.003 * range_m**2  # A stereo camera's error grows with the square of the range.
    sigmas_m = [_DEPTH_SIGMA_M + noise_m, 2 * _DEPTH_SIGMA_M + noise_m]
    return np.select(cases, [measured_m, guessed_m], range_m), np.select(cases, sigmas_m, sigma_m)


def _by_feet(skeletons: Skeletons) -> tuple[Floats, Floats]:
    """Feet that are hidden or above the horizon get an infinite sigma."""
    height_m = skeletons.pose.translation[2]
    descent = -(skeletons.rays[:, FEET] @ skeletons.pose.rotation[2]) / skeletons.cosines[:, FEET]
    parts_m = (height_m - _FEET_HEIGHTS_M) / np.maximum(descent, 1e-6)
    depths_m = skeletons.depths_m(parts_m.min(axis=(1, 2)))
    feet_m = (parts_m - depths_m[:, FEET]).mean(axis=1)
    usable = (skeletons.visibility[:, FEET].mean(axis=1) >= VISIBLE) & (feet_m > 0)
    # A lifted foot seems farther away than it is, so the nearer one is the one on the floor.
    range_m = np.where(usable, feet_m, np.inf).min(axis=1)
    found = range_m < _RANGE_LIMITS_M[1]
    range_m = np.where(found, range_m, _RANGE_LIMITS_M[1])
    slide_m = range_m * (_FOOT_HEIGHT_SIGMA_M + 0.005 * range_m) / max(height_m, 0.01)
    return range_m, np.where(found, np.hypot(_STANCE_SIGMA_M, slide_m), np.inf)


def _spread(points: Floats, weights: Floats) -> Floats:
    offsets = points - np.einsum("nl,nli->ni", weights, points)[:, None]
    return np.asarray(np.sqrt(np.einsum("nl,nli,nli->n", weights, offsets, offsets)))


def _known_mean(values: Floats) -> Floats:
    """Each row's mean without its NaNs; NaN if that is all there is."""
    counts = np.isfinite(values).sum(axis=1)
    return np.asarray(np.nansum(values, axis=1) / np.where(counts, counts, np.nan))
