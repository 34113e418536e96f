"""One timeline from cameras whose clocks disagree.

A camera's lag is arrival time minus stamp, at its lowest lately: its clock's error plus the least
delay. The camera with the smallest lag sets the timeline, and the others are shifted onto it.
"""

import math
from dataclasses import dataclass

from hoi_mapping.fusion.durations import exceeds
from hoi_perception.util.stamps import JUMP_S

_IN_STEP_S = 0.3
"""Lags that differ by less are taken for delays, and the stamps are not corrected."""
_WINDOW_S = 3.0
_FORWARD_STEP_S = 2.5
"""No message comes this much sooner than the quickest so far, unless its clock has stepped."""


@dataclass(slots=True)
class _Clock:
    stamp_s: float
    arrival_s: float
    window_start_s: float
    window_lag_s: float = math.inf
    earlier_lag_s: float = math.inf

    @property
    def lag_s(self) -> float:
        return min(self.window_lag_s, self.earlier_lag_s)

    def update(self, stamp_s: float, arrival_s: float) -> None:
        if arrival_s - self.window_start_s > _WINDOW_S:
            # The old lag is kept over a gap, or a reconnected link's backlog would seem current.
            self.earlier_lag_s = self.window_lag_s
            self.window_start_s, self.window_lag_s = arrival_s, math.inf
        self.window_lag_s = min(self.window_lag_s, arrival_s - stamp_s)
        self.stamp_s, self.arrival_s = stamp_s, arrival_s


@dataclass(frozen=True, slots=True)
class Tick:
    time_s: float
    """On the reference camera's clock."""
    stepped: bool
    """The camera's clock is new, or was set back or forward."""
    delayed: bool
    """The message was held up on its way, so an old time says nothing about the clock."""


@dataclass(slots=True)
class Timeline:
    """Fusion's own time, which does not step when the cameras' clocks do."""

    time_s: float = 0.0
    offset_s: float = 0.0
    """Added to it, this gives the time on the reference camera's clock."""


class Clocks:
    def __init__(self) -> None:
        # Timed-out cameras stay, so that the timeline does not move when the best clock goes.
        self._clocks: dict[str, _Clock] = {}
        self._receiver_s = 0.0
        """The receiver's clock less the steady one, on which arrivals are kept."""

    def tick(self, camera: str, stamp_s: float, receiver_s: float, arrival_s: float) -> Tick | None:
        """None for a message that a newer one has overtaken. `arrival_s` is on the steady clock."""
        self._receiver_s = receiver_s - arrival_s
        clock = self._clocks.get(camera)
        stepped = (
            clock is None
            or exceeds(clock.stamp_s - stamp_s, JUMP_S)
            or exceeds(clock.lag_s - (arrival_s - stamp_s), _FORWARD_STEP_S)
        )
        if clock is None or stepped:
            clock = self._clocks[camera] = _Clock(stamp_s, arrival_s, arrival_s)
        if stamp_s < clock.stamp_s:
            return None
        clock.update(stamp_s, arrival_s)
        delayed = arrival_s - stamp_s > clock.lag_s + _IN_STEP_S
        return Tick(stamp_s + self.shift_s(camera), stepped, delayed)

    def shift_s(self, camera: str) -> float:
        """What is added to the camera's stamps."""
        lags_s = (clock.lag_s for clock in self._clocks.values())
        best_lag_s = min(lags_s, key=lambda lag_s: abs(lag_s + self._receiver_s))
        shift_s = self._clocks[camera].lag_s - best_lag_s
        return shift_s if abs(shift_s) > _IN_STEP_S else 0.0

    def idle_s(self, camera: str, now_s: float) -> float:
        return abs(now_s - self._clocks[camera].arrival_s)
