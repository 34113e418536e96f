"""What fusion remembers of each track of one camera, whose own ids begin again at a restart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hoi_mapping.fusion.durations import exceeds, reaches
from hoi_perception.geometry import boxes
from hoi_perception.records import Body
from hoi_perception.util.arrays import Floats

_MEMORY_S = 60.0
_REJOIN_S = 1.5
"""Too short for a camera to restart, or for one person to take another's place."""
_REJOIN_IOU = 0.5
_SIZE_MEMORY_S = 2.0
_PROOF_S = 1.0


@dataclass(eq=False, slots=True)
class Figure:
    xyxy: Floats
    seen_s: float
    elapsed_s: float = 0.0
    """Between its last two frames."""
    person_id: int = 0
    """The fused id that it last had."""
    size: float = 1.0
    """Relative to an average adult, as measured while the feet were in view."""
    measured_s: float = 0.0
    plausible_s: float = 0.0
    """The time for which it could have been a person, less the time for which it could not."""

    @property
    def is_proven(self) -> bool:
        """It stays a person from now on, wherever it climbs."""
        return reaches(self.plausible_s, _PROOF_S)

    def add_size(self, size: float) -> None:
        weight_s = self._weight_s
        self.measured_s = min(self.measured_s + weight_s, _SIZE_MEMORY_S)
        self.size += (size - self.size) * weight_s / self.measured_s

    def add_verdict(self, is_plausible: bool) -> None:
        change_s = self._weight_s if is_plausible else -self._weight_s
        self.plausible_s = max(self.plausible_s + change_s, -_PROOF_S)

    @property
    def _weight_s(self) -> float:
        return min(max(self.elapsed_s, 0.01), _PROOF_S / 4)


class Figures:
    def __init__(self) -> None:
        self._by_track: dict[tuple[int, float], Figure] = {}
        self._before_step: list[Figure] = []

    def update(self, bodies: Sequence[Body], time_s: float) -> list[Figure]:
        """The figure of each body."""
        self._before_step = [
            each for each in self._before_step if not exceeds(time_s - each.seen_s, _REJOIN_S)
        ]
        figures = []
        for body in bodies:
            track = body.id, body.first_seen_s
            if (figure := self._by_track.get(track)) is None:
                self._forget(time_s - _MEMORY_S)
                figure = self._by_track[track] = self._rejoined(body) or Figure(body.xyxy, time_s)
            figure.elapsed_s = time_s - figure.seen_s
            figure.xyxy, figure.seen_s = body.xyxy, time_s
            figures.append(figure)
        return figures

    def clock_stepped(self) -> None:
        """The tracker starts again then, so its people are known by their boxes."""
        self._before_step = list(self._by_track.values())
        self._forget(math.inf)

    def _rejoined(self, body: Body) -> Figure | None:
        if not self._before_step:
            return None
        overlaps = boxes.iou(body.xyxy[None], np.array([f.xyxy for f in self._before_step]))[0]
        best = int(overlaps.argmax())
        return self._before_step.pop(best) if overlaps[best] >= _REJOIN_IOU else None

    def _forget(self, seen_before_s: float) -> None:
        self._by_track = {k: f for k, f in self._by_track.items() if f.seen_s >= seen_before_s}
