"""A made-up standing person, for tests that need geometry but no pixels."""

import numpy as np

from hoi_perception.geometry.landmarks import Landmark
from hoi_perception.records import Bodies, Body, ObjectDetection

PIXELS_PER_M = 200
_LEFT_SIDE_M = {
    "EYE_INNER": (0.02, -0.66), "EYE": (0.03, -0.66), "EYE_OUTER": (0.04, -0.66),
    "EAR": (0.08, -0.64), "MOUTH": (0.02, -0.59), "SHOULDER": (0.17, -0.48),
    "ELBOW": (0.22, -0.22), "WRIST": (0.24, 0.02), "PINKY": (0.25, 0.09), "INDEX": (0.24, 0.1),
    "THUMB": (0.22, 0.07), "HIP": (0.1, 0), "KNEE": (0.1, 0.42), "ANKLE": (0.1, 0.82),
    "HEEL": (0.1, 0.86), "TOE": (0.13, 0.88),
}  # fmt: skip
MIRRORED = [
    Landmark[name.replace("LEFT", "x").replace("RIGHT", "LEFT").replace("x", "RIGHT")]
    for name in Landmark.__members__
]


def body(id=1, hips_px=(320, 240), left_hand_m=None, pixels_per_m=PIXELS_PER_M):
    metres = np.zeros((33, 3), dtype=np.float32)
    metres[Landmark.NOSE, :2] = 0, -0.63
    for part, (x, y) in _LEFT_SIDE_M.items():
        metres[Landmark[f"LEFT_{part}"], :2] = x, y
        metres[Landmark[f"RIGHT_{part}"], :2] = -x, y
    if left_hand_m is not None:
        for part in ("WRIST", "PINKY", "INDEX", "THUMB"):
            metres[Landmark[f"LEFT_{part}"], :2] = left_hand_m
    pixels = (metres[:, :2] * pixels_per_m + hips_px).astype(np.float32)
    margin = 0.08 * pixels_per_m
    xyxy = np.concatenate([pixels.min(axis=0) - margin, pixels.max(axis=0) + margin])
    return Body(id, xyxy, pixels, np.ones(33, dtype=np.float32), metres)


def thing(name, centre_px, side_px=20, score=0.9):
    centre = np.asarray(centre_px, dtype=np.float32)
    return ObjectDetection(
        name, score, np.concatenate([centre - side_px / 2, centre + side_px / 2])
    )


def scene(*people, objects=(), time_s=0.0, size=(640, 480)):
    return Bodies(time_s, size, people, np.empty((len(people), 0)), "", tuple(objects))
