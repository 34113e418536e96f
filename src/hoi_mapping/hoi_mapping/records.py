"""Fusion's inputs and outputs. Positions are metres in `map`."""

from dataclasses import dataclass

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import Interaction, Interactions
from hoi_perception.util.arrays import Floats


@dataclass(frozen=True, slots=True)
class View:
    """One camera's result for one frame."""

    camera: str
    interactions: Interactions
    intrinsics: Intrinsics | None = None
    pose: Transform | None = None
    """The optical frame in `map`, at the frame's stamp."""


@dataclass(frozen=True, slots=True)
class Activity:
    """An episode that is under way."""

    verb: str
    object: str | None
    score: float
    start_s: float
    object_position_map: Floats | None = None


@dataclass(frozen=True, slots=True)
class FusedPerson:
    id: int
    cameras: tuple[str, ...]
    position_map: Floats | None
    """The point on the floor under the hips; None when no camera that sees them is placed."""
    position_sigma_m: float | None
    landmarks_map: Floats | None
    """(33, 3); NaN rows where unknown."""
    posture: str | None
    interactions: tuple[Activity, ...]
    reported: tuple[Interaction, ...] = ()
    """This instant's classes from all views together. Unlike `interactions`, they may flicker."""
    track_ids: tuple[int, ...] = ()
    """The id that each of `cameras` has for this person."""


@dataclass(frozen=True, slots=True)
class People:
    time_s: float
    people: tuple[FusedPerson, ...]
    cameras: tuple[str, ...]
    """The cameras that reported recently. With none, the room is unobserved, not empty."""

    def seen_by(self, camera: str) -> dict[int, FusedPerson]:
        """By the ids that this camera has for them."""
        return {
            person.track_ids[person.cameras.index(camera)]: person
            for person in self.people
            if camera in person.cameras
        }


@dataclass(frozen=True, slots=True)
class Episode:
    """Announced once when it starts and once when it ends; person, verb and start identify it."""

    person: int
    verb: str
    object: str | None
    """The name with the most evidence so far, so the end may say `bottle` after `cup`."""
    start_s: float
    end_s: float | None
    """None in the announcement of its start."""
    score: float
    position_map: Floats | None
