"""What a depth camera adds to a person and an object: the paper's appendix 1."""

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import INDEX_FINGERS, SHOULDERS, WRISTS
from hoi_perception.records import Body, ObjectDetection
from hoi_perception.util.arrays import Floats

_FARTHEST_M = 2.0
_HAND_SLACK_M = 0.35
"""How far in depth an object's middle may be from the hand on it. An open laptop is the extreme."""
_ARM_M = 0.9
"""The same limit from the shoulders, used when the hand has no depth."""


def distances_3d_m(body: Body, detection: ObjectDetection) -> Floats | None:
    """Equation 1 in three dimensions: (33,) finite metres, or None where there is no depth.

    Landmarks without depth come from the pose network's 3D body, aligned with the measured ones.
    """
    points_m = body.landmarks_camera_m
    if points_m is None or detection.centre_camera_m is None:
        return None
    known = np.isfinite(points_m[:, 2])
    if not known.any():
        return None
    hips_m = np.median(points_m[known] - body.landmarks_hips_m[known], axis=0)
    points_m = np.where(known[:, None], points_m, hips_m + body.landmarks_hips_m)
    distances_m = np.linalg.norm(points_m - detection.centre_camera_m, axis=1)
    return np.asarray(np.minimum(distances_m, _FARTHEST_M))


def is_out_of_reach(body: Body, detection: ObjectDetection) -> bool:
    """Whether depth shows that the object lies before or behind the person, not in their hands.

    Only depth is compared: the classifier judges the distance in the image.
    """
    if body.landmarks_camera_m is None or detection.centre_camera_m is None:
        return False
    gaps_m = np.abs(body.landmarks_camera_m[:, 2] - detection.centre_camera_m[2])
    misses_px = np.linalg.norm(
        body.landmarks_px[INDEX_FINGERS] - boxes.centres(detection.xyxy), axis=1
    )
    side = int(misses_px.argmin())
    nearest_hand = [WRISTS[side], INDEX_FINGERS[side]]
    for landmarks, reach_m in ((nearest_hand, _HAND_SLACK_M), (SHOULDERS, _ARM_M)):
        if np.isfinite(gaps_m[landmarks]).any():
            return bool(np.nanmin(gaps_m[landmarks]) > reach_m)
    return False
