"""One person's track across all cameras."""

import math
from dataclasses import dataclass, field

import numpy as np

from hoi_mapping.fusion.figures import Figure
from hoi_mapping.fusion.motion import Motion
from hoi_mapping.fusion.observations import Observation
from hoi_perception.util.arrays import Floats

_PROCESS_NOISE = np.diag([0.5, 0.5, 0.2]) ** 2
"""How far from a straight path someone may move in one unseen second, as a covariance."""


@dataclass(eq=False, slots=True)
class Track:
    seen_s: float
    id: int = 0
    """0 until the end of the step that created the track."""
    members: dict[str, Figure] = field(default_factory=dict)
    """Each camera's own track of this person. It outlasts a short occlusion."""
    observations: dict[str, Observation] = field(default_factory=dict)
    """By camera: those that show the person now."""
    outlier: Observation | None = None
    """An observation that the others contradict at present."""
    hips_map: Floats | None = None
    covariance: Floats = field(default_factory=lambda: np.zeros((3, 3)))
    motion: Motion = field(default_factory=Motion)
    placed_s: float = -math.inf

    @property
    def has_position(self) -> bool:
        """Whether a placed camera shows the person now."""
        return any(observation.frame.positions for observation in self.observations.values())

    @property
    def inliers(self) -> list[Observation]:
        return [
            observation
            for observation in self.observations.values()
            if observation is not self.outlier
        ]

    def join(self, observation: Observation) -> None:
        self.members[observation.frame.camera] = observation.frame.figures[observation.row]
        self.observations[observation.frame.camera] = observation

    def merge(self, other: "Track") -> None:
        for observation in other.observations.values():
            self.join(observation)
        self.members = other.members | self.members
        other.members, other.observations, other.hips_map = {}, {}, None

    def move(self, hips_map: Floats, covariance: Floats, time_s: float) -> None:
        if self.hips_map is not None and time_s > self.placed_s:
            self.motion.move(hips_map - self.hips_map, time_s - self.placed_s)
        self.hips_map, self.covariance, self.placed_s = hips_map, covariance, time_s

    def predicted(self, time_s: float) -> tuple[Floats, Floats]:
        """Where someone who was placed before should be now, and the covariance of that."""
        assert self.hips_map is not None
        elapsed_s = max(time_s - self.placed_s, 0)
        spread = self.covariance + _PROCESS_NOISE * (elapsed_s + 0.05)
        return self.hips_map + self.motion.velocity_m_s * elapsed_s, spread
