"""How a person moves in the room, and which way they face."""

import math
from dataclasses import dataclass, field

import numpy as np

from hoi_perception.geometry.landmarks import HIPS, SHOULDERS
from hoi_perception.util.arrays import Floats

_VELOCITY_SMOOTHING_S = 0.5
_TOP_SPEED_M_S = 2.0
_STARTS_WALKING_M_S, _STOPS_WALKING_M_S = 0.4, 0.25
_HEADING_SMOOTHING_S = 0.25
_UPRIGHT_COSINE = 0.5


@dataclass(slots=True)
class Motion:
    velocity_m_s: Floats = field(default_factory=lambda: np.zeros(3))
    is_walking: bool = False
    _facing: complex = 0
    _turned_s: float = -math.inf

    def move(self, step_m: Floats, elapsed_s: float) -> None:
        innovation_m = step_m - self.velocity_m_s * elapsed_s
        velocity = self.velocity_m_s + innovation_m / (elapsed_s + _VELOCITY_SMOOTHING_S)
        velocity[2] = 0
        speed_m_s = math.hypot(*velocity)
        self.velocity_m_s = velocity / max(speed_m_s / _TOP_SPEED_M_S, 1)
        limit_m_s = _STOPS_WALKING_M_S if self.is_walking else _STARTS_WALKING_M_S
        self.is_walking = speed_m_s > limit_m_s

    def turn(self, landmarks_map: Floats, time_s: float) -> float | None:
        """The heading: square to the shoulders, or else along the walk. None when lying."""
        left, right, *hips = landmarks_map[SHOULDERS + HIPS].tolist()
        torso = [a + b - c - d for a, b, c, d in zip(left, right, *hips, strict=True)]
        if torso[2] < _UPRIGHT_COSINE * math.hypot(*torso):
            return None
        facing = complex(left[1] - right[1], right[0] - left[0])
        velocity = complex(*self.velocity_m_s[:2])
        if not abs(facing) > 0:  # Hidden landmarks are NaN.
            if not self.is_walking:
                return None
            facing = velocity
        elif self.is_walking and (facing / velocity).real < 0:
            facing = -facing  # The pose network takes a front for a back at times.
        weight = 1 - math.exp(min(self._turned_s - time_s, 0) / _HEADING_SMOOTHING_S)
        self._facing += weight * (facing / abs(facing) - self._facing)
        self._turned_s = time_s
        return math.atan2(self._facing.imag, self._facing.real)
