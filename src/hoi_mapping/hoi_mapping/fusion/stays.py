"""From positions and postures that flicker to stays, and the transitions between them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np

from hoi_mapping.floor.zones import ENTER_S, INSIDE_M, LINGER_S, MAX_GAP_S, OUTSIDE_M, Zones
from hoi_mapping.fusion.clocks import Timeline
from hoi_mapping.fusion.durations import exceeds, reaches
from hoi_mapping.records import Stay, Transition
from hoi_perception.util.arrays import Floats

_LEAVE_S = 1.0
_POSTURE_S = 1.0


@dataclass(slots=True)
class _Side:
    """Which side of a zone's border a person is on."""

    is_inside: bool
    crossed_s: float
    clear_since_s: float | None = None
    """Since when they have been well away from the border."""

    def is_clear_for(self, limit_s: float, time_s: float) -> bool:
        return self.clear_since_s is not None and reaches(time_s - self.clear_since_s, limit_s)


@dataclass(slots=True)
class _Person:
    id: int
    seen_s: float
    placed_s: float = 0.0
    position_map: Floats | None = None
    cameras: tuple[str, ...] = ()
    sides: dict[str, _Side] = field(default_factory=dict)
    entered_s: dict[str, float] = field(default_factory=dict)
    posture: str | None = None
    posture_since_s: float = 0.0
    rivals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Other postures: since when each has been seen, and its lead over the rest in seconds."""


class Stays:
    def __init__(self, zones: Zones, timeline: Timeline, ids: Iterator[str]) -> None:
        # OpenCV works in single precision, so each zone counts from its first corner.
        self._zones = {
            name: (corners[0], np.subtract(corners, corners[0]).astype(np.float32))
            for name, corners in zones.items()
        }
        self._timeline, self._ids = timeline, ids
        self._people: dict[int, _Person] = {}
        self._transitions: list[Transition] = []

    def update(
        self,
        person_id: int,
        time_s: float,
        position_map: Floats | None,
        posture: str | None,
        cameras: tuple[str, ...],
    ) -> tuple[tuple[Stay, ...], Stay | None]:
        """The person's zones and posture. A time that is not new changes nothing."""
        is_new = person_id not in self._people
        person = self._people.setdefault(person_id, _Person(person_id, time_s))
        if is_new or time_s > person.seen_s:
            elapsed_s, person.seen_s, person.cameras = time_s - person.seen_s, time_s, cameras
            if position_map is not None:
                person.position_map, person.placed_s = position_map, time_s
                self._update_zones(person, position_map)
            elif exceeds(time_s - person.placed_s, MAX_GAP_S):
                self._lose(person)
            if posture is not None:
                self._update_posture(person, posture, elapsed_s)
        zones = tuple(Stay(name, person.seen_s - at_s) for name, at_s in person.entered_s.items())
        held_s = person.seen_s - person.posture_since_s
        return zones, Stay(person.posture, held_s) if person.posture else None

    def keep_only(self, person_ids: frozenset[int]) -> None:
        """The others leave their zones, at the time when they were last seen."""
        for person_id in sorted(self._people.keys() - person_ids):
            self._lose(self._people.pop(person_id))

    def exits_if_stopped(self) -> list[Transition]:
        return [each for person in self._people.values() for each in self._unseen_exits(person)]

    def take_transitions(self) -> tuple[Transition, ...]:
        transitions, self._transitions = self._transitions, []
        return tuple(transitions)

    def _update_zones(self, person: _Person, position_map: Floats) -> None:
        time_s, (x, y) = person.seen_s, position_map[:2].tolist()
        for name, ((x0, y0), corners) in self._zones.items():
            depth_m = cv2.pointPolygonTest(corners, (x - x0, y - y0), True)
            side = person.sides.get(name)
            if side is None or side.is_inside != (depth_m > 0):
                side = person.sides[name] = _Side(depth_m > 0, time_s)
            if -OUTSIDE_M < depth_m < INSIDE_M:
                side.clear_since_s = None
            elif side.clear_since_s is None:
                side.clear_since_s = time_s
        behind = [name for name in person.entered_s if not person.sides[name].is_inside]
        entered = [
            name
            for name, side in person.sides.items()
            if side.is_inside and name not in person.entered_s
            if side.is_clear_for(ENTER_S, time_s)
            or (not behind and reaches(time_s - side.crossed_s, LINGER_S))
        ]
        for name in behind:
            if entered or person.sides[name].is_clear_for(_LEAVE_S, time_s):
                left_s = person.sides[name].crossed_s
                stayed_s = left_s - person.entered_s.pop(name)
                self._transitions.append(self._transition(person, "left", name, left_s, stayed_s))
        for name in entered:
            at_s = person.entered_s[name] = person.sides[name].crossed_s
            self._transitions.append(self._transition(person, "entered", name, at_s))

    def _update_posture(self, person: _Person, posture: str, elapsed_s: float) -> None:
        elapsed_s = min(elapsed_s, _POSTURE_S / 2)
        person.rivals = {
            name: (since_s, lead_s + (elapsed_s if name == posture else -elapsed_s))
            for name, (since_s, lead_s) in person.rivals.items()
            if name == posture or exceeds(lead_s, elapsed_s)
        }
        if posture == person.posture:
            return
        since_s, lead_s = person.rivals.setdefault(posture, (person.seen_s, 0.0))
        if reaches(lead_s, _POSTURE_S):
            held_s = since_s - person.posture_since_s if person.posture else 0.0
            self._transitions.append(self._transition(person, "posture", posture, since_s, held_s))
            person.posture, person.posture_since_s, person.rivals = posture, since_s, {}

    def _lose(self, person: _Person) -> None:
        self._transitions += self._unseen_exits(person)
        person.sides, person.entered_s, person.position_map = {}, {}, None

    def _unseen_exits(self, person: _Person) -> Iterator[Transition]:
        for name, entered_s in person.entered_s.items():
            side = person.sides[name]
            left_s = person.placed_s if side.is_inside else side.crossed_s
            yield self._transition(person, "left", name, left_s, left_s - entered_s, side.is_inside)

    def _transition(
        self,
        person: _Person,
        kind: Literal["entered", "left", "posture"],
        name: str,
        time_s: float,
        duration_s: float = 0.0,
        unseen: bool = False,
    ) -> Transition:
        return Transition(
            id=next(self._ids),
            kind=kind,
            person=person.id,
            name=name,
            time_s=time_s + self._timeline.offset_s,
            position_map=person.position_map,
            cameras=person.cameras,
            previous_posture=person.posture if kind == "posture" else None,
            duration_s=duration_s,
            unseen=unseen,
        )
