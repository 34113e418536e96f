"""The four questions that the services and `hoi query` answer. Unknown positions are NaN."""

import time
from collections import defaultdict
from datetime import datetime
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

import numpy as np

from hoi_mapping.floor.layers import Layer, busiest_spots, cells_in
from hoi_mapping.floor.zones import Corners, Zones, contains, zones_at
from hoi_mapping.store.reader import Period, Store
from hoi_mapping.store.schema import PRESENCE
from hoi_perception.classes import POSTURES
from hoi_perception.util.errors import UserError, unknown_name

NOW_LASTS_S = 5
MAX_PLACES = 10
MIN_SHARE = 0.01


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


class PastEpisode(NamedTuple):
    run: int
    """People are numbered afresh in each run."""
    person: int
    verb: str
    object: str
    start_s: float
    end_s: float
    score: float
    x_m: float
    y_m: float
    zones: tuple[str, ...]


class Place(NamedTuple):
    x_m: float
    y_m: float
    zones: tuple[str, ...]
    duration_s: float
    share: float


class ZoneHour(NamedTuple):
    zone: str
    start_s: float
    duration_s: float
    """Summed over people: two people for the whole hour give 7200."""


def happening_now(store: Store, zone: str = "", activity: str = "") -> list[Occupant]:
    """An empty list means an empty room. When nothing is watching, that is an error."""
    now = store.document("now")
    if not now or not now["cameras"] or time.time() - now["received_s"] > NOW_LASTS_S:
        raise UserError("no camera is reporting to this store at the moment")
    zones = store.zones()
    if zone:
        _corners(zones, zone)
    xy_map = np.array([person["xy"] for person in now["people"]], dtype=float).reshape(-1, 2)
    return [
        Occupant(person["id"], verb, thing, lasted_s, person["posture"], x, y, names)
        for person, (x, y), names in zip(
            now["people"], xy_map.tolist(), zones_at(zones, xy_map), strict=True
        )
        for verb, thing, lasted_s in person["doing"] or [("", "", 0.0)]
        if (not zone or zone in names) and activity in ("", verb, person["posture"])
    ]


def past_episodes(
    store: Store, period: Period, zone: str = "", activity: str = "", limit: int = -1
) -> list[PastEpisode]:
    """Whole episodes that overlap the period, oldest first."""
    if activity in POSTURES:
        raise UserError(f"{activity} is a posture, and has no episodes: ask where, or for its use")
    zones = store.zones()
    _check_activity(store, activity)
    corners = _corners(zones, zone) if zone else None
    rows = store.episodes(period, limit)
    if len(rows) == limit:
        raise UserError(f"the period holds {limit} episodes or more; ask for a shorter one")
    rows = [row for row in rows if activity in ("", row[2])]
    xy_map = np.array([row[-2:] for row in rows], dtype=float).reshape(-1, 2)
    chosen = np.flatnonzero(contains(corners, xy_map)) if corners else np.arange(len(rows))
    xy_map = xy_map[chosen]
    return [
        PastEpisode._make((*rows[index][:-2], *xy, names))
        for index, xy, names in zip(chosen, xy_map.tolist(), zones_at(zones, xy_map), strict=True)
    ]


def usual_places(store: Store, period: Period, zone: str = "", activity: str = "") -> list[Place]:
    """The spots that took most of an activity's time, most first. No time is in two of them."""
    layer, zones = _placed_layer(store, period, activity), store.zones()
    seconds, placed_s = layer.seconds_by_cell(), float(layer.seconds.sum())
    if zone:
        seconds *= cells_in(_corners(zones, zone), layer.grid)
    places = [
        Place(*xy_map, zones_at(zones, np.array([xy_map]))[0], spent_s, spent_s / placed_s)
        for xy_map, spent_s in islice(busiest_spots(seconds, layer.grid), MAX_PLACES)
    ]
    places.sort(key=lambda place: -place.duration_s)
    return places[:1] + [place for place in places[1:] if place.share >= MIN_SHARE]


def zone_use(store: Store, period: Period, zone: str = "", activity: str = "") -> list[ZoneHour]:
    """For each zone, the local hours in which it was used."""
    zones = store.zones()
    if not zones:
        raise UserError("the store has no zones; name some under `zones` in the site file")
    layer = _placed_layer(store, period, activity)
    hours_s = [_start_of_hour(start_s) for start_s in layer.slot_starts_s.tolist()]
    hours: list[ZoneHour] = []
    for name in [zone] if zone else zones:
        used_s: defaultdict[float, float] = defaultdict(float)
        by_slot = layer.seconds_by_slot(_corners(zones, name)).tolist()
        for hour_s, seconds in zip(hours_s, by_slot, strict=True):
            used_s[hour_s] += seconds
        hours += [ZoneHour(name, *hour) for hour in sorted(used_s.items()) if hour[1] > 0]
    return hours


def _start_of_hour(time_s: float) -> float:
    return datetime.fromtimestamp(time_s).replace(minute=0, second=0).timestamp()


def _corners(zones: Zones, name: str) -> Corners:
    if name not in zones:
        raise UserError(unknown_name("zone", name, zones))
    return zones[name]


def _check_activity(store: Store, name: str) -> None:
    """One that has simply not happened gives no rows, but a near miss is a typing error."""
    recorded = store.layer_names()
    if name not in recorded and get_close_matches(name, recorded, cutoff=0.8):
        raise UserError(unknown_name("recorded activity", name, recorded))


def _placed_layer(store: Store, period: Period, activity: str) -> Layer:
    _check_activity(store, activity)
    layer = store.layer(activity or PRESENCE, period)
    if layer.total_s and not layer.seconds.size:
        raise UserError("no positions were recorded; place a camera with `hoi calibrate`")
    return layer
