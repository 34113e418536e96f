"""Simulated people, and what cameras would report of them. The fusion tests use it too."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from hoi_mapping.records import View
from hoi_perception.geometry import landmarks as parts
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.landmarks import Landmark
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import Body, Interaction, Interactions, Person
from hoi_perception.stages.classification.classifier import select_reported
from hoi_perception.util.arrays import Floats

THRESHOLD = 0.5
CLASSES = (
    *(("holding", name) for name in ("cell phone", "book", "bottle", "cup")),
    *(("drinking", name) for name in ("bottle", "cup")),
    *(("working", name) for name in ("keyboard", "laptop")),
    ("calling", "cell phone"),
    ("reading", "book"),
)
INTRINSICS = Intrinsics(
    (1280, 720),
    np.array([[700.0, 0, 640], [0, 700, 360], [0, 0, 1]]),
    np.array([-0.2, 0.05, 0.001, 0.001, 0]),
)
_LEFT_SIDE_M = {  # Forward, left, up.
    "EYE_INNER": (0.09, 0.02, 1.62),
    "EYE": (0.09, 0.03, 1.62),
    "EYE_OUTER": (0.08, 0.04, 1.62),
    "EAR": (0, 0.08, 1.6),
    "MOUTH": (0.09, 0.03, 1.54),
    "SHOULDER": (0, 0.18, 1.4),
    "ELBOW": (0, 0.22, 1.12),
    "WRIST": (0.22, 0.2, 1.05),
    "PINKY": (0.29, 0.22, 1.03),
    "INDEX": (0.3, 0.19, 1.05),
    "THUMB": (0.27, 0.17, 1.07),
    "HIP": (0, 0.1, 0.9),
    "KNEE": (0.02, 0.1, 0.5),
    "ANKLE": (0, 0.1, 0.08),
    "HEEL": (-0.05, 0.1, 0.04),
    "TOE": (0.15, 0.12, 0.02),
}
FIGURE_M = np.tile([0.11, 0, 1.58], (len(Landmark), 1))
for _part, _left in _LEFT_SIDE_M.items():
    FIGURE_M[parts.both(_part)] = np.multiply(_left, [[1, 1, 1], [1, -1, 1]])


@dataclass
class Actor:
    name: int
    xy: tuple[float, float]
    scores: dict[tuple[str, str], float] = field(default_factory=dict)
    size: float = 1.0
    floor_z: float = 0.0
    hidden: list[int] = field(default_factory=list)
    posture: str | None = "standing"
    heading_rad: float = 0.0

    @property
    def landmarks_map(self) -> Floats:
        cosine, sine = np.cos(self.heading_rad), np.sin(self.heading_rad)
        turn = np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
        return FIGURE_M @ turn * self.size + (*self.xy, self.floor_z)


def looking(at: tuple[float, float, float], start: tuple[float, float, float]) -> Transform:
    """The pose of a level camera at `start`."""
    forward = np.subtract(at, start) / np.linalg.norm(np.subtract(at, start))
    right = np.cross(forward, (0, 0, 1))
    right /= np.linalg.norm(right)
    return Transform(np.column_stack([right, np.cross(forward, right), forward]), np.array(start))


class Camera:
    """Its tracker gives a new id to anyone who was out of the last image."""

    def __init__(
        self, name: str, pose: Transform, intrinsics: Intrinsics = INTRINSICS, noise_px: float = 1.5
    ) -> None:
        self.name, self.pose, self.intrinsics, self._noise_px = name, pose, intrinsics, noise_px
        self.ids: dict[int, int] = {}
        self._last_id = 0
        self._first_seen_s: dict[int, float] = {}
        self._random = np.random.default_rng(list(name.encode()))

    def view(self, time_s: float, actors: Iterable[Actor], placed: bool = True) -> View:
        earlier, self.ids = self.ids, {}
        people = []
        for actor in actors:
            points = self.pose.inverse().apply(actor.landmarks_map)
            hips = points[parts.HIPS].mean(axis=0)
            if not (
                np.abs(hips[:2])
                < hips[2] * self.intrinsics.matrix[:2, 2] / self.intrinsics.matrix[0, 0]
            ).all():
                continue
            self._last_id += actor.name not in earlier
            self.ids[actor.name] = earlier.get(actor.name, self._last_id)
            self._first_seen_s.setdefault(self.ids[actor.name], time_s)
            people.append(self._person(actor, points, hips))
        interactions = Interactions(time_s, self.intrinsics.size, THRESHOLD, tuple(people))
        return View(self.name, interactions, *((self.intrinsics, self.pose) if placed else ()))

    def _person(self, actor: Actor, points: Floats, hips: Floats) -> Person:
        pixels = self.intrinsics.project(points) + self._random.normal(0, self._noise_px, (33, 2))
        # Like the pose network, it sees a body of average size in a crop that faces the hips.
        ahead = hips / np.linalg.norm(hips)
        right = np.array([1.0, 0, 0]) - ahead[0] * ahead
        right /= np.linalg.norm(right)
        shape = (
            (points - hips) / actor.size @ np.column_stack([right, np.cross(ahead, right), ahead])
        )
        visibility = np.full(33, 0.98)
        visibility[actor.hidden] = 0.05
        xyxy = np.concatenate([pixels.min(axis=0), pixels.max(axis=0)])
        track = self.ids[actor.name]
        body = Body(track, xyxy, pixels, visibility, shape, first_seen_s=self._first_seen_s[track])
        held = np.add.outer([-8, 8], pixels[Landmark.RIGHT_INDEX]).ravel()
        candidates = tuple(
            Interaction(*name, actor.scores.get(name, 0.02), held if name in actor.scores else None)
            for name in CLASSES
        )
        return Person(body, actor.posture, 0.9, select_reported(candidates, THRESHOLD), candidates)
