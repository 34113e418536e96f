"""BlazePose's 33 landmarks. Left and right are the person's own."""

from enum import IntEnum


class Landmark(IntEnum):
    NOSE = 0
    LEFT_EYE_INNER = 1
    LEFT_EYE = 2
    LEFT_EYE_OUTER = 3
    RIGHT_EYE_INNER = 4
    RIGHT_EYE = 5
    RIGHT_EYE_OUTER = 6
    LEFT_EAR = 7
    RIGHT_EAR = 8
    LEFT_MOUTH = 9
    RIGHT_MOUTH = 10
    LEFT_SHOULDER = 11
    RIGHT_SHOULDER = 12
    LEFT_ELBOW = 13
    RIGHT_ELBOW = 14
    LEFT_WRIST = 15
    RIGHT_WRIST = 16
    LEFT_PINKY = 17
    RIGHT_PINKY = 18
    LEFT_INDEX = 19
    RIGHT_INDEX = 20
    LEFT_THUMB = 21
    RIGHT_THUMB = 22
    LEFT_HIP = 23
    RIGHT_HIP = 24
    LEFT_KNEE = 25
    RIGHT_KNEE = 26
    LEFT_ANKLE = 27
    RIGHT_ANKLE = 28
    LEFT_HEEL = 29
    RIGHT_HEEL = 30
    LEFT_TOE = 31
    RIGHT_TOE = 32


def both(part: str) -> list[int]:
    """Indices of the left and the right one."""
    return [Landmark[f"LEFT_{part}"].value, Landmark[f"RIGHT_{part}"].value]


EYES, EARS, MOUTH = both("EYE"), both("EAR"), both("MOUTH")
SHOULDERS, ELBOWS, WRISTS = both("SHOULDER"), both("ELBOW"), both("WRIST")
INDEX_FINGERS = both("INDEX")
HIPS, KNEES, ANKLES = both("HIP"), both("KNEE"), both("ANKLE")
HEELS, TOES = both("HEEL"), both("TOE")

VISIBLE = 0.5
"""Under this visibility a landmark is a guess."""

_LIMBS = (
    (EYES, EARS),
    (SHOULDERS, ELBOWS),
    (ELBOWS, WRISTS),
    (WRISTS, INDEX_FINGERS),
    (SHOULDERS, HIPS),
    (HIPS, KNEES),
    (KNEES, ANKLES),
    (ANKLES, TOES),
)
BONES: tuple[tuple[int, int], ...] = (
    *((left, right) for left, right in (EYES, SHOULDERS, HIPS)),
    *((start[side], end[side]) for start, end in _LIMBS for side in (0, 1)),
)
"""Pairs of landmarks to join when drawing a skeleton."""
