"""One person as all cameras together know them."""

import math
from dataclasses import dataclass, field

import numpy as np

from hoi_mapping.fusion.observations import Sighting
from hoi_perception.util.arrays import Floats

_VELOCITY_SMOOTHING_S = 0.5
_TOP_SPEED_M_S = 2.0
_WANDER = np.diag([0.5, 0.5, 0.2]) ** 2
"""How far from a straight path someone strays in a second out of sight, as a covariance."""


@dataclass(eq=False, slots=True)
class Track:
    seen_s: float
    id: int = 0
    """0 until the step in which it was born has settled who is who."""
    members: dict[str, int] = field(default_factory=dict)
    """Each camera's own id for this person. It outlasts a short occlusion."""
    sightings: dict[str, Sighting] = field(default_factory=dict)
    """By camera: those that show the person now."""
    stray: Sighting | None = None
    """One that the others contradict at present."""
    hips_map: Floats | None = None
    covariance: Floats = field(default_factory=lambda: np.zeros((3, 3)))
    velocity_m_s: Floats = field(default_factory=lambda: np.zeros(3))
    placed_s: float = -math.inf

    @property
    def is_placed(self) -> bool:
        """Whether a placed camera shows the person now."""
        return any(sighting.shot.placement for sighting in self.sightings.values())

    @property
    def trusted(self) -> list[Sighting]:
        return [sighting for sighting in self.sightings.values() if sighting is not self.stray]

    def join(self, sighting: Sighting) -> None:
        self.members[sighting.shot.camera] = sighting.person.body.id
        self.sightings[sighting.shot.camera] = sighting

    def absorb(self, other: "Track") -> None:
        for sighting in other.sightings.values():
            self.join(sighting)
        self.members = other.members | self.members
        other.members, other.sightings, other.hips_map = {}, {}, None

    def move(self, hips_map: Floats, covariance: Floats, time_s: float) -> None:
        if self.hips_map is not None and time_s > self.placed_s:
            elapsed_s = time_s - self.placed_s
            surprise_m = hips_map - self.hips_map - self.velocity_m_s * elapsed_s
            velocity = self.velocity_m_s + surprise_m / (elapsed_s + _VELOCITY_SMOOTHING_S)
            velocity[2] = 0
            self.velocity_m_s = velocity / max(math.hypot(*velocity) / _TOP_SPEED_M_S, 1)
        self.hips_map, self.covariance, self.placed_s = hips_map, covariance, time_s

    def predicted(self, time_s: float) -> tuple[Floats, Floats]:
        """Where someone who was placed before should be now, and the covariance of that."""
        assert self.hips_map is not None
        elapsed_s = max(time_s - self.placed_s, 0)
        spread = self.covariance + _WANDER * (elapsed_s + 0.05)
        return self.hips_map + self.velocity_m_s * elapsed_s, spread
