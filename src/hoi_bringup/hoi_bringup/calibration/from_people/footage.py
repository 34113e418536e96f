"""What self-calibration needs of one camera's footage: its upright people and its empty room."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from hoi_bringup.calibration.from_people.lines import find_segments_px
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.landmarks import ANKLES, EARS, HIPS, KNEES, SHOULDERS, VISIBLE
from hoi_perception.records import Body, Frame, Interactions, Person
from hoi_perception.util.arrays import Floats, Image

SAMPLE_S = 0.1
_CHAIN = np.array([EARS, SHOULDERS, HIPS, KNEES, ANKLES])
_STRAIGHT = 0.9
"""The distance from the ears to the ankles, over the way along the body."""
_STILLS = 5
_SETTLING_SLOTS = 15
_MAX_STANDING_SAMPLES = 150
"""Of one person, who would otherwise add the same sample for hours."""
_THUMBNAIL_PX = 320
_SHAKE_PX = 2.0


@dataclass(frozen=True, slots=True)
class Sample:
    """Someone who stands or walks, in view from head to foot."""

    time_s: float
    body: Body
    is_walking: bool


@dataclass
class Footage:
    """`add` each frame of a fixed camera with its result, and only then read the rest."""

    intrinsics: Intrinsics | None = None
    samples: list[Sample] = field(default_factory=list)
    stills: list[Image] = field(default_factory=list)
    """A few frames, evenly spread over the footage."""
    emptiest: Image = field(default_factory=lambda: np.zeros((0, 0, 3), np.uint8))
    """The first frame with the fewest people, once the exposure has settled."""
    _fewest: float = math.inf
    _standing: Counter[int] = field(default_factory=Counter)
    _slot: int = -1
    _slots: int = 0
    _slots_per_still: int = 1

    def add(self, frame: Frame, interactions: Interactions) -> None:
        slot = math.floor(frame.time_s / SAMPLE_S + 0.01)  # The same instants in every camera.
        if slot == self._slot or (self.stills and frame.image.shape != self.stills[0].shape):
            return
        self._slot, self.intrinsics = slot, frame.intrinsics
        for person in interactions.people:
            if _is_upright_and_whole(person, frame.size):
                is_walking = person.posture == "walking"
                self._standing[person.body.id] += not is_walking
                if is_walking or self._standing[person.body.id] <= _MAX_STANDING_SAMPLES:
                    self.samples.append(Sample(frame.time_s, person.body, is_walking))
        if len(interactions.people) < self._fewest + (self._slots < _SETTLING_SLOTS):
            self.emptiest, self._fewest = frame.image, len(interactions.people)
        if self._slots % self._slots_per_still == 0:
            self.stills.append(frame.image)
            if len(self.stills) == 2 * _STILLS:
                self.stills, self._slots_per_still = self.stills[::2], 2 * self._slots_per_still
        self._slots += 1

    @property
    def size(self) -> tuple[int, int]:
        return self.stills[0].shape[1], self.stills[0].shape[0]

    @property
    def walking_s(self) -> float:
        return SAMPLE_S * sum(sample.is_walking for sample in self.samples)

    @cached_property
    def segments_px(self) -> Floats:
        """The straight lines of the room, without those who moved."""
        middle = len(self.stills) // 2
        return find_segments_px(np.partition(self.stills, middle, axis=0)[middle].astype(np.uint8))

    @property
    def has_moved(self) -> bool:
        """Whether the whole image shifts between most of the stills."""
        scale = _THUMBNAIL_PX / max(self.size)
        first, *others = (
            cv2.resize(still[..., 1], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            for still in self.stills
        )
        shifts = [cv2.phaseCorrelate(first / 255, other / 255)[0] for other in others]
        return sum(math.hypot(*shift) > _SHAKE_PX for shift in shifts) > len(shifts) / 2


def _is_upright_and_whole(person: Person, size: tuple[int, int]) -> bool:
    body = person.body
    pixels = body.landmarks_px[_CHAIN]
    if person.posture in ("sitting", "lying") or not ((pixels > 0) & (pixels < size)).all():
        return False
    if body.visibility[_CHAIN].mean(axis=1).min() < VISIBLE:
        return False
    joints_m = body.landmarks_hips_m[_CHAIN].mean(axis=1)
    way_m = np.linalg.norm(np.diff(joints_m, axis=0), axis=1).sum()
    return bool(math.dist(joints_m[0], joints_m[-1]) > _STRAIGHT * way_m)
