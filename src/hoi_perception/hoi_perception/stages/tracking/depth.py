"""Samples 3D points for landmarks and objects from depth, robustly to holes and background."""

from dataclasses import replace

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.landmarks import HIPS, SHOULDERS, VISIBLE, Landmark
from hoi_perception.records import Bodies, Body, ObjectDetection
from hoi_perception.util.arrays import Floats

_STEPS = np.linspace(-1, 1, 7)
_GRID = np.stack(np.meshgrid(_STEPS, _STEPS), axis=-1).reshape(-1, 2)
_MIN_SAMPLES = 4
_PATCH_RADIUS_M = 0.035
_NEAR_QUANTILE = 0.3
"""A thin limb or object fills only part of its patch, and the rest lies behind it."""
_TORSO_SLACK_M = 0.35
_LIMB_SLACK_M = 0.45
_SLACK_M = np.full((len(Landmark), 1), _LIMB_SLACK_M)
_SLACK_M[SHOULDERS + HIPS] = _TORSO_SLACK_M


def add_depth(bodies: Bodies, depth_m: Floats, intrinsics: Intrinsics) -> Bodies:
    """`depth_m` is aligned with the image. What cannot be measured is left unknown."""
    intrinsics = intrinsics.for_size(bodies.image_size)
    return replace(
        bodies,
        people=tuple(_measured_body(body, depth_m, intrinsics) for body in bodies.people),
        objects=_measured_objects(bodies.objects, depth_m, intrinsics),
    )


def _measured_body(body: Body, depth_m: Floats, intrinsics: Intrinsics) -> Body:
    points_m = np.full((len(Landmark), 3), np.nan)
    seen = body.visibility >= VISIBLE
    if not seen.any():  # With no pose, the middle of the box stands in for the hips.
        middle_m = _quantile(_read(depth_m, _middles(body.xyxy, 0.3)), _NEAR_QUANTILE)
        points_m[HIPS] = intrinsics.rays(boxes.centres(body.xyxy)) * middle_m
        return replace(body, landmarks_camera_m=points_m)

    chest_m = float(_quantile(_read(depth_m, _chest_px(body.landmarks_px)), 0.5))
    if np.isfinite(chest_m):
        radius_px = _PATCH_RADIUS_M * intrinsics.matrix[0, 0] / chest_m
        samples_m = _read(depth_m, body.landmarks_px[:, None] + _GRID * radius_px)
        # Accept what lies between the chest and where the pose network expects the landmark.
        expected_m = body.landmarks_hips_m[:, 2:] - body.landmarks_hips_m[SHOULDERS, 2].mean()
        too_near = samples_m < chest_m + np.minimum(expected_m, 0) - _SLACK_M
        too_far = samples_m > chest_m + np.maximum(expected_m, 0) + _SLACK_M
        samples_m[too_near | too_far | ~seen[:, None]] = np.nan
        points_m = (
            intrinsics.rays(body.landmarks_px) * _quantile(samples_m, _NEAR_QUANTILE)[:, None]
        )
    return replace(body, landmarks_camera_m=points_m)


def _measured_objects(
    objects: tuple[ObjectDetection, ...], depth_m: Floats, intrinsics: Intrinsics
) -> tuple[ObjectDetection, ...]:
    if not objects:
        return ()
    xyxy = np.array([each.xyxy for each in objects])
    distances_m = _quantile(_read(depth_m, _middles(xyxy, 0.6)), 0.5)
    centres_m = intrinsics.rays(boxes.centres(xyxy)) * distances_m[:, None]
    return tuple(
        replace(each, centre_camera_m=centre_m if np.isfinite(centre_m[2]) else None)
        for each, centre_m in zip(objects, centres_m, strict=True)
    )


def _chest_px(landmarks_px: Floats) -> Floats:
    """A grid on the upper torso, which a desk seldom hides."""
    shoulders, hips = landmarks_px[SHOULDERS], landmarks_px[HIPS]
    across, down = shoulders[0] - shoulders[1], hips.mean(axis=0) - shoulders.mean(axis=0)
    centre = shoulders.mean(axis=0) + 0.25 * down
    return np.asarray(centre + _GRID @ np.array([0.35 * across, 0.25 * down]))


def _middles(xyxy: Floats, share: float) -> Floats:
    """A grid over the middle `share` of each box's width and height."""
    reach = boxes.sizes(xyxy)[..., None, :] * share / 2
    return np.asarray(boxes.centres(xyxy)[..., None, :] + _GRID * reach)


def _read(depth_m: Floats, points_px: Floats) -> Floats:
    """NaN outside the image and for every kind of hole."""
    x, y = np.moveaxis(np.rint(points_px).astype(np.intp), -1, 0)
    inside = (x >= 0) & (x < depth_m.shape[1]) & (y >= 0) & (y < depth_m.shape[0])
    samples_m = depth_m[y * inside, x * inside]
    return np.where(inside & (samples_m > 0) & (samples_m < np.inf), samples_m, np.nan)


def _quantile(samples: Floats, fraction: float) -> Floats:
    """Along the last axis, without NaNs. Many times quicker than `np.nanquantile`."""
    counts = np.isfinite(samples).sum(axis=-1)
    ranks = (counts * fraction).astype(np.intp)
    picked = np.take_along_axis(np.sort(samples, axis=-1), ranks[..., None], axis=-1)[..., 0]
    return np.where(counts >= _MIN_SAMPLES, picked, np.nan)
