"""What is happening now: the latest instant, stored so that other processes can ask about it."""

import time
from math import nan
from typing import Any, NamedTuple

import numpy as np

from hoi_mapping.floor.sight import ZoneSamples, seen_floor, walls_of
from hoi_mapping.floor.zones import WHOLE_SITE, zones_at
from hoi_mapping.records import People
from hoi_mapping.store.names import activity_named, zone_named
from hoi_mapping.store.reader import Store
from hoi_mapping.store.schema import PRESENCE
from hoi_mapping.store.tracks import placing_cameras
from hoi_mapping.store.unseen import MOSTLY, listed
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

NOW_LASTS_S = 5


class Occupant(NamedTuple):
    """One for each thing a person is doing, or one with no verb."""

    person: int
    verb: str
    object: str
    duration_s: float
    posture: str
    x_m: float
    y_m: float
    zones: tuple[str, ...]
    cameras: tuple[str, ...]
    vx_m_s: float
    vy_m_s: float
    heading_rad: float


def snapshot(people: People) -> dict[str, Any]:
    return {
        "received_s": time.time(),
        "cameras": list(people.cameras),
        "coverage": [
            [each.position_map.tolist(), each.footprint_map.tolist()]
            for each in placing_cameras(people)
        ],
        "people": [
            {
                "id": person.id,
                "xy": _pair(person.position_map),
                "posture": person.posture or "",
                "doing": [
                    [activity.verb, activity.object or "", people.time_s - activity.start_s]
                    for activity in person.interactions
                ],
                "cameras": list(person.cameras),
                "motion": [*_pair(person.velocity_map), person.heading_rad],
            }
            for person in people.people
        ],
    }


def _pair(vector: Floats | None) -> list[float | None]:
    return [None, None] if vector is None else list(vector[:2].tolist())


def happening_now(store: Store, zone: str = "", activity: str = "") -> list[Occupant]:
    """An empty list means that nobody is there. When that cannot be seen, it is an error."""
    now = _latest(store)
    verbs = (doing[0] for person in now["people"] for doing in person["doing"])
    zone, activity = zone_named(store, zone), activity_named(store, activity, verbs)
    xy_map = np.array([person["xy"] for person in now["people"]], dtype=float).reshape(-1, 2)
    present = [
        occupant
        for person, names in zip(now["people"], zones_at(store.zones(), xy_map), strict=True)
        if zone in ("", WHOLE_SITE, *names)
        for occupant in _occupants(person, names)
    ]
    if zone in store.zones() and not present and not _shares_in_view(store, now)[zone]:
        causes = [f"no live camera sees the zone {zone!r}", *_unplaced(now)]
        raise UserError(f"{', and '.join(causes)}, so it may not be empty")
    return [each for each in present if activity in ("", PRESENCE, each.verb, each.posture)]


def _occupants(person: dict[str, Any], zones: tuple[str, ...]) -> list[Occupant]:
    """The first release's snapshot has no cameras or motion."""
    x, y, *motion = np.array([*person["xy"], *person.get("motion", [nan] * 3)], float).tolist()
    rest = (person["posture"], x, y, zones, tuple(person.get("cameras", ())), *motion)
    doings = person["doing"] or [("", "", 0.0)]
    return [Occupant._make((person["id"], *doing, *rest)) for doing in doings]


def unseen_now(store: Store, zone: str = "") -> str:
    """What the answer of `happening_now` leaves open; empty if nothing."""
    now, zone = _latest(store), zone_named(store, zone)
    shares = _shares_in_view(store, now)
    shares = {zone: shares[zone]} if zone in shares else shares
    unseen = [name for name, share in shares.items() if not share]
    notes = [f"no live camera sees {listed(unseen)}"] * bool(unseen)
    notes += [
        f"cameras see {share:.0%} of {name!r}"
        for name, share in shares.items()
        if 0 < share < MOSTLY
    ]
    return "; ".join(notes + _unplaced(now) * bool(shares))


def _latest(store: Store) -> dict[str, Any]:
    now: dict[str, Any] | None = store.document("now")
    if not now or not now["cameras"] or abs(time.time() - now["received_s"]) > NOW_LASTS_S:
        raise UserError("no camera is reporting to this store at the moment")
    return now


def _shares_in_view(store: Store, now: dict[str, Any]) -> dict[str, float]:
    samples, floor = ZoneSamples(store.zones()), store.floor()
    walls = floor and walls_of(floor)
    views = [
        samples.in_view(seen_floor(np.array(camera), np.reshape(footprint, (-1, 2)), walls))
        for camera, footprint in now.get("coverage", ())
    ]
    return dict(zip(store.zones(), samples.shares(views).tolist(), strict=True))


def _unplaced(now: dict[str, Any]) -> list[str]:
    count = sum(person["xy"][0] is None for person in now["people"])
    return [f"{count} {'person has' if count == 1 else 'people have'} no position"] * bool(count)
