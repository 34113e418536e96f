"""Measures of a body that tracking and the features share."""

import numpy as np

from hoi_perception.arrays import Floats
from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import EARS, ELBOWS, HIPS, INDEX_FINGERS, SHOULDERS, WRISTS
from hoi_perception.records import Body

SHOULDER_WIDTH_M = 0.33
_TRUNK = np.array([*EARS, *SHOULDERS, *ELBOWS, *HIPS])
_WRISTS, _FINGERS = np.array(WRISTS), np.array(INDEX_FINGERS)


def has_pose(body: Body) -> bool:
    return bool(body.visibility.any())


def shoulder_width_px(body: Body) -> float:
    """The unit of all scale-free geometry: how wide the shoulders would look from the front.

    Comparing the trunk in pixels with the trunk in metres holds from any side.
    """
    if not has_pose(body):
        return max(float(np.sqrt(boxes.areas(body.xyxy))) / 3, 1.0)
    pixels, metres = body.landmarks_px[_TRUNK], body.landmarks_hips_m[_TRUNK, :2]
    pixels, metres = pixels - pixels.sum(0) / len(_TRUNK), metres - metres.sum(0) / len(_TRUNK)
    pixels_per_m = (np.vdot(pixels, pixels) / max(np.vdot(metres, metres), 1e-3)) ** 0.5
    return max(SHOULDER_WIDTH_M * float(pixels_per_m), 1.0)


def hands_px(body: Body) -> Floats:
    """(2, 2): where the left and the right hand grip."""
    return np.asarray(0.3 * body.landmarks_px[_WRISTS] + 0.7 * body.landmarks_px[_FINGERS])


def hand_visibility(body: Body) -> Floats:
    return np.asarray(body.visibility[_WRISTS])
