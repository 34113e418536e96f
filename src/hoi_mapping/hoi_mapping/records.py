"""Fusion's inputs and outputs. Positions are metres in `map`."""

from dataclasses import dataclass
from typing import Literal

from hoi_mapping.floor.zones import Corners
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
    ignore: tuple[Corners, ...] = ()
    """The camera's setting of that name. It watches no floor through these polygons."""


@dataclass(frozen=True, slots=True)
class Activity:
    """An episode that is under way."""

    verb: str
    object: str | None
    score: float
    start_s: float
    """On the clock of `People.time_s`, so it moves when that clock steps."""
    object_position_map: Floats | None = None
    id: str = ""
    """The episode's."""
    active_s: float = 0.0
    """How long it has been seen so far, without pauses and steps of the clock."""


@dataclass(frozen=True, slots=True)
class Stay:
    """Being in a zone, or in a posture. It does not flicker, and a `Transition` announces it."""

    name: str
    duration_s: float
    """So far, without steps of the clock."""


@dataclass(frozen=True, slots=True)
class FusedPerson:
    id: int
    """Never given to anyone else in the same `People.session`."""
    cameras: tuple[str, ...]
    """Those that see the person now."""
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
    velocity_map: Floats | None = None
    """(3,), in metres a second; None without a position."""
    heading_rad: float | None = None
    """Where the body faces, anticlockwise from the x axis."""
    zones: tuple[Stay, ...] = ()
    held_posture: Stay | None = None
    """`posture` without its flicker."""


@dataclass(frozen=True, slots=True)
class Coverage:
    """The floor that one placed camera watches."""

    camera: str
    position_map: Floats
    """(3,): the camera's own."""
    footprint_map: Floats
    """(corners, 2): a polygon in which a person's torso is in view, if no wall hides it. It has
    no corners if the camera faces no such place. Holes are joined to it by cuts of no width."""
    dismissed_ids: tuple[int, ...] = ()
    """The camera's ids of figures that cannot be people, such as those on a screen."""


@dataclass(frozen=True, slots=True)
class People:
    time_s: float
    people: tuple[FusedPerson, ...]
    cameras: tuple[str, ...]
    """The cameras that reported recently. With none, the room is unobserved, not empty."""
    coverage: tuple[Coverage, ...] = ()
    """For those of `cameras` that are placed. The others give people no position."""
    session: str = ""
    """Changes when fusion restarts."""
    steady_s: float = 0.0
    """`time_s` without the steps of the clock. Within a session, it never goes back."""

    def seen_by(self, camera: str) -> dict[int, FusedPerson]:
        """By the ids that this camera has for them."""
        return {
            person.track_ids[person.cameras.index(camera)]: person
            for person in self.people
            if camera in person.cameras
        }


@dataclass(frozen=True, slots=True)
class Episode:
    """Announced once when it starts and once when it ends."""

    person: int
    verb: str
    object: str | None
    """The name with the most evidence so far, so the end may say `bottle` after `cup`."""
    start_s: float
    end_s: float | None
    """None in the announcement of its start. Always the start plus the true duration, even if the
    clock stepped in between."""
    score: float
    position_map: Floats | None
    id: str = ""
    """Unique, also across restarts."""
    zones: tuple[str, ...] = ()
    """Those that contain `position_map`."""
    cameras: tuple[str, ...] = ()
    """Those that have seen it so far."""
    recovered: bool = False
    """Fusion was killed during the episode, and this end comes from its successor."""


@dataclass(frozen=True, slots=True)
class Transition:
    """A person entered a zone, left one, or took a posture."""

    id: str
    """Unique, also across restarts."""
    kind: Literal["entered", "left", "posture"]
    person: int
    name: str
    """The zone, or the new posture."""
    time_s: float
    """When it happened, which is shortly before it is announced."""
    position_map: Floats | None = None
    cameras: tuple[str, ...] = ()
    previous_posture: str | None = None
    duration_s: float = 0.0
    """Of the stay in the zone that was left, or of the previous posture."""
    unseen: bool = False
    """The person was not seen to leave: they were hidden, or a camera or fusion stopped."""
