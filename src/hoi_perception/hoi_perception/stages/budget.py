"""A token bucket, which limits how often a network runs but lets it react at once."""

import math


class Budget:
    def __init__(self, rate_hz: float, burst: float) -> None:
        self._rate_hz, self._burst = rate_hz, burst
        self._tokens, self._time_s = burst, -math.inf

    def has(self, time_s: float) -> bool:
        earned = abs(time_s - self._time_s) * self._rate_hz
        self._tokens, self._time_s = min(self._tokens + earned, self._burst), time_s
        return self._tokens >= 1

    def spend(self) -> None:
        self._tokens = max(self._tokens - 1, 0)
