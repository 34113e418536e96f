"""The One Euro filter (Casiez and others, 2012): steady at rest, quick in motion."""

import math

import numpy as np

from hoi_perception.arrays import Floats

SPEED_CUTOFF_HZ = 1.0


class OneEuroFilter:
    def __init__(self, first: Floats, min_cutoff_hz: Floats | float, beta: Floats | float) -> None:
        self._min_cutoff_hz = min_cutoff_hz
        self._beta = beta
        self._raw = self._smooth = first
        self._speed = np.zeros_like(first)

    def update(self, values: Floats, elapsed_s: float, unit: float = 1.0) -> Floats:
        """Speed is measured in `unit`s a second."""
        turn = 2 * math.pi * elapsed_s
        speed = (values - self._raw) / (unit * elapsed_s)
        self._speed += (speed - self._speed) * (1 - 1 / (1 + turn * SPEED_CUTOFF_HZ))
        cutoff_hz = self._min_cutoff_hz + self._beta * np.abs(self._speed)
        self._smooth = values + (self._smooth - values) / (1 + turn * cutoff_hz)
        self._raw = values
        return self._smooth
