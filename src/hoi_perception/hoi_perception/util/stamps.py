"""Timestamps: reading a ROS header's, and making a recording's start at 0 and always advance."""

from typing import Any

JUMP_S = 1.0
"""A stamp that goes back by less is out of order; by more, a new start."""
_LEAST_STEP_S = 1e-4


class Timeline:
    def __init__(self, usual_step_s: float = 1 / 30) -> None:
        self._step_s = usual_step_s
        self._origin_s: float | None = None
        self._last_s: float | None = None

    def time_s(self, stamp_s: float | None) -> float:
        """Without a stamp, or where stamps start over as in joined files, time goes on a step."""
        last_s = self._last_s
        time_s = 0.0 if last_s is None else last_s + self._step_s
        if stamp_s is not None:
            if self._origin_s is None or stamp_s - self._origin_s < time_s - JUMP_S:
                self._origin_s = stamp_s - time_s
            time_s = stamp_s - self._origin_s
        if last_s is not None:
            time_s = max(time_s, last_s + _LEAST_STEP_S)
        self._last_s = round(time_s, 6)
        return self._last_s


def header_time_s(header: Any) -> float:
    return float(header.stamp.sec + header.stamp.nanosec * 1e-9)
