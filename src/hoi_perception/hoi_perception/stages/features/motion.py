"""How fast a person has moved recently, in shoulder widths a second."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hoi_perception.geometry.landmarks import ANKLES, HIPS, SHOULDERS, WRISTS
from hoi_perception.stages.features.skeleton import NormalisedSkeleton, near, vector
from hoi_perception.util.arrays import Floats

WINDOW_S = 0.6
SHORTEST_S = 0.25
"""Speeds are taken over at least this long, so that jitter does not pass for motion."""
SHIFT_ERROR = 0.25
"""Perspective and the pose filter's lag leave this share of the camera's motion unexplained."""


class Sample(NamedTuple):
    time_s: float
    skeleton: NormalisedSkeleton
    view_shift_px: tuple[float, float]


def motion(history: Sequence[Sample]) -> Floats:
    """`history` holds the last `WINDOW_S`, oldest first. Zeros at rest in the room."""
    (start_s, start, shift_then), (now_s, now, shift_now) = history[0], history[-1]
    rate = 1 / max(now_s - start_s, SHORTEST_S)
    shift = np.subtract(shift_now, shift_then) / now.unit_px
    offsets = now.points - start.body.landmarks_px / now.unit_px - shift
    doubt = SHIFT_ERROR * np.abs(shift)
    moved = (offsets - offsets.clip(-doubt, doubt)).tolist()

    def speed(landmark: int) -> float:
        seen = min(start.visibility[landmark], now.visibility[landmark])
        return seen * rate * math.hypot(*moved[landmark])

    grown = start.unit_px / now.unit_px
    across, down = (
        rate * abs(sum(moved[point][axis] for point in (*SHOULDERS, *HIPS))) / 4 for axis in (0, 1)
    )
    ankles = [speed(ankle) for ankle in ANKLES]
    wrists = [speed(wrist) for wrist in WRISTS]
    return vector(
        [
            1 - near(across, 0.5),
            math.tanh(across / 2),
            math.tanh(down),
            math.tanh(3 * rate * abs(math.log(grown))),
            1 - near(max(ankles), 0.6),
            math.tanh(min(ankles)),
            math.tanh(max(wrists) / 2),
        ],
        now,
    )
