"""What happened, and where it usually happens. Unknown positions are NaN."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import chain, compress, islice, repeat
from typing import Any, NamedTuple

import numpy as np

from hoi_mapping.floor.layers import busiest_spots, cells_in
from hoi_mapping.floor.zones import WHOLE_SITE, zones_at
from hoi_mapping.store.names import activity_named, zone_named
from hoi_mapping.store.reader import Period, Store
from hoi_mapping.store.schema import PRESENCE
from hoi_perception.classes import POSTURES
from hoi_perception.util.errors import UserError

MAX_PLACES = 10
MIN_SHARE = 0.01
_BATCH = 10_000


class PastEpisode(NamedTuple):
    run: int
    """With `person`, it identifies someone."""
    person: int
    verb: str
    object: str
    start_s: float
    end_s: float
    score: float
    x_m: float
    y_m: float
    zones: tuple[str, ...]
    id: str
    cameras: tuple[str, ...]


class Place(NamedTuple):
    x_m: float
    y_m: float
    zones: tuple[str, ...]
    duration_s: float
    share: float


def past_episodes(
    store: Store, period: Period, zone: str = "", activity: str = ""
) -> Iterator[PastEpisode]:
    """Whole episodes that overlap the period, oldest first."""
    zone, activity = _zone_or_anywhere(store, zone), activity_named(store, activity)
    if activity in POSTURES:
        raise UserError(f"{activity} is a posture, and has no episodes: ask where, or for its use")
    conditions, values = ["1"], list[object]()
    if activity not in ("", PRESENCE):
        conditions.append("verb = ?")
        values.append(activity)
    if zone:
        corners = np.vstack(
            [store.zones(n + 1).get(zone, np.empty((0, 2))) for n in range(store.map)]
        )
        conditions.append("x_m BETWEEN ? AND ? AND y_m BETWEEN ? AND ?")
        values += np.column_stack([corners.min(axis=0), corners.max(axis=0)]).ravel().tolist()
    cursor = store.episodes(period, " AND ".join(conditions), *values)
    return chain.from_iterable(_batches(store, cursor, zone))


def _batches(store: Store, cursor: sqlite3.Cursor, zone: str) -> Iterator[Iterator[Any]]:
    """A month can have 100,000 episodes, so no Python code runs for each one."""
    earlier_maps = dict(store.select("SELECT id, map FROM runs WHERE map != ?", store.map))
    width = len(cursor.description)
    # A flat list, because the garbage collector takes longer over kept rows than reading them does.
    while values := list(chain.from_iterable(islice(cursor, _BATCH))):
        runs, *columns, x, y, ids, cameras = (values[first::width] for first in range(width))
        xy_map = np.array([np.fromiter(each, float, len(each)) for each in (x, y)]).T
        if np.isnan(xy_map).any():
            x, y = xy_map.T.tolist()
        zones = zones_at(store.zones(), xy_map)
        for map_number in {earlier_maps[run] for run in earlier_maps.keys() & runs}:
            on_it = [i for i, run in enumerate(runs) if earlier_maps.get(run) == map_number]
            for index, names in zip(
                on_it, zones_at(store.zones(map_number), xy_map[on_it]), strict=True
            ):
                zones[index] = names
        names_of = {text: tuple(json.loads(text or "[]")) for text in set(cameras)}
        found = zip(runs, *columns, x, y, zones, ids, map(names_of.get, cameras), strict=True)
        chosen = compress(found, (zone in names for names in zones)) if zone else found
        yield map(tuple.__new__, repeat(PastEpisode), chosen)  # Twice as quick as `_make`.


def usual_places(store: Store, period: Period, zone: str = "", activity: str = "") -> list[Place]:
    """The spots that took most of an activity's time, most first. No time is in two of them."""
    zone, map_number = _zone_or_anywhere(store, zone), latest_map(store, period)
    layer = store.layer(activity_named(store, activity) or PRESENCE, period, map_number)
    zones, seconds, placed_s = store.zones(map_number), layer.seconds, float(layer.seconds.sum())
    if layer.total_s and not placed_s:
        raise UserError("no positions were recorded; place a camera with `hoi calibrate`")
    if zone:
        seconds = seconds * (zone in zones and cells_in(zones[zone], layer.grid))
    places = [
        Place(*xy_map, zones_at(zones, np.array([xy_map]))[0], spent_s, spent_s / placed_s)
        for xy_map, spent_s in islice(busiest_spots(seconds, layer.grid), MAX_PLACES)
    ]
    places.sort(key=lambda place: -place.duration_s)
    return places[:1] + [place for place in places[1:] if place.share >= MIN_SHARE]


def latest_map(store: Store, period: Period) -> int:
    """Places on two maps cannot be compared, so a period's are those on its last."""
    return max((run.map for run in store.runs(period)), default=store.map)


def _zone_or_anywhere(store: Store, text: str) -> str:
    return "" if (zone := zone_named(store, text)) == WHOLE_SITE else zone
