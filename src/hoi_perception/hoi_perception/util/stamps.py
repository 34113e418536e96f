"""Timestamps: reading ROS's, and making a recording's start at 0 and always advance."""

from typing import Any

JUMP_S = 1.0
"""A stamp that goes back less than this is out of order. Further back is a restart."""
_MIN_STEP_S = 1e-4


class Timeline:
    def __init__(self, usual_step_s: float = 1 / 30) -> None:
        self._step_s = usual_step_s
        self._origin_s: float | None = None
        self._last_s: float | None = None

    def time_s(self, stamp_s: float | None) -> float:
        """Advances by one usual step if there is no stamp or stamps restart, as in joined files."""
        last_s = self._last_s
        time_s = 0.0 if last_s is None else last_s + self._step_s
        if stamp_s is not None:
            if self._origin_s is None or stamp_s - self._origin_s < time_s - JUMP_S:
                self._origin_s = stamp_s - time_s
            time_s = stamp_s - self._origin_s
        if last_s is not None:
            time_s = max(time_s, last_s + _MIN_STEP_S)
        self._last_s = round(time_s, 6)
        return self._last_s


def seconds(stamp: Any) -> float:
    """Of a builtin_interfaces/Time, from rclpy or rosbags."""
    return float(stamp.sec + stamp.nanosec * 1e-9)
