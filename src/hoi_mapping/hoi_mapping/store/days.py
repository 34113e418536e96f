"""One day's summary: for each quarter of an hour and zone, its occupancy and its use."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from hoi_mapping.floor.sight import ZoneSamples
from hoi_mapping.floor.zones import Corners, Zones, contains, in_bounds
from hoi_mapping.store.reader import COUNTED, Period, Store, StoredRun
from hoi_mapping.store.schema import CELL, CELL_M, DAY_S, SLOT_S, SLOTS_A_DAY
from hoi_mapping.store.visits import (
    VISIT,
    Segments,
    find_stays,
    near_zone,
    tracks_around,
)
from hoi_perception.util.arrays import Bools, Floats, Ints

PEAK, PERSON_S, OCCUPIED_S, WATCHED_S, COVERED_S, VISITS, STAY_S, UNKNOWN_S = range(FIGURES := 8)
"""The last axis of `Day.occupancy`. COVERED_S is WATCHED_S times the share of the floor in view.
UNKNOWN_S is recorded time that cannot tell: schema 1's, or on a map that lacked the zone."""
MIN_PEAK_S = 1.0
"""A head count that lasts less, as while two cameras' views of a person merge, is no peak."""


@dataclass(frozen=True, slots=True)
class Day:
    """Zones are in the store's order, and the whole site comes after them."""

    number: int
    layers: list[str]
    occupancy: Floats
    """(slot, zone, figure)"""
    spent: Floats
    """(slot, zone, layer): seconds, summed over people."""
    episodes: Floats
    """(slot, layer): how many began."""
    visits: np.ndarray
    """Those that began on this day, oldest first."""
    visited_until_s: float
    """A visit of this day may grow if more is recorded at this time."""


def summarise(store: Store, day: int, layers: list[str]) -> Day:
    start_s, names = day * DAY_S, list(store.zones())
    runs = store.runs(Period(start_s, start_s + DAY_S))
    occupancy = np.zeros((SLOTS_A_DAY, len(names) + 1, FIGURES), np.float32)
    segments, stays, until_s = tracks_around(store, day), [np.zeros(0, VISIT)], 0.0
    for run in runs:
        known = store.zones(run.map) if run.has_tracks else {}
        unknown = [name not in known for name in names] + [not run.has_tracks]
        edges_s = np.clip(start_s + np.arange(SLOTS_A_DAY + 1) * SLOT_S, run.start_s, run.end_s)
        occupancy[:, unknown, UNKNOWN_S] += np.diff(edges_s)[:, None]
    for together in _simultaneous([run for run in runs if run.has_tracks]):
        zones, numbers = store.zones(together[0].map), [run.id for run in together]
        own = segments[np.isin(segments.run, numbers)]
        edges_ms, shares = _watched(store, day, numbers, zones)
        areas = [(names.index(name), *near_zone(own, corners)) for name, corners in zones.items()]
        areas.append((len(names), own, np.full(len(own.visitor), np.inf)))
        for (zone, near, depths_m), zone_shares in zip(areas, shares.T, strict=True):
            _add_occupancy(occupancy[:, zone], day, near[depths_m >= 0], edges_ms, zone_shares)
            found, is_visit, left_s = find_stays(near, depths_m)
            found["zone"], is_own = zone, found["start_s"] // DAY_S == day
            stays.append(found[is_own & is_visit])
            until_s = max(until_s, left_s[is_own].max(initial=0))
    visits = np.sort(np.concatenate(stays), order="start_s")
    where = ((visits["start_s"] - start_s) // SLOT_S).astype(int), visits["zone"]
    np.add.at(occupancy[..., VISITS], where, 1)
    np.add.at(occupancy[..., STAY_S], where, visits["end_s"] - visits["start_s"])
    occupancy[:, -1, COVERED_S] = np.nan
    spent, episodes = _spent(store, day, layers), _episodes(store, day, layers)
    return Day(day, layers, occupancy, spent, episodes, visits, float(until_s))


def _simultaneous(runs: list[StoredRun]) -> list[list[StoredRun]]:
    """Groups within which equal times are the same instant.

    After the clock steps back, or for two videos dated by their files, they are not.
    """
    groups: list[list[StoredRun]] = []
    for run in runs:
        for group in groups:
            if group[0].map == run.map and all(
                each.end_s <= run.start_s or (each.is_dated and run.is_dated)
                for each in reversed(group)
            ):
                group.append(run)
                break
        else:
            groups.append([run])
    return groups


def _watched(store: Store, day: int, runs: list[int], zones: Zones) -> tuple[Ints, Floats]:
    """The N + 1 times that bound N stretches, and for each the share of each zone in view."""
    changes: defaultdict[int, list[tuple[int | None, int]]] = defaultdict(list)
    query = "SELECT run, start_s, end_s, sight FROM watches WHERE start_s >= ? AND start_s < ?"
    wanted = set(runs)
    for run, start_s, end_s, sight in store.select(query, day * DAY_S, (day + 1) * DAY_S):
        if run in wanted:
            changes[round(start_s * 1000)].append((sight, 1))
            changes[round(end_s * 1000)].append((sight, -1))
    edges_ms = sorted({day * DAY_S * 1000, (day + 1) * DAY_S * 1000, *changes})
    samples, shares = _samples(tuple(zones.items())), np.zeros((len(edges_ms) - 1, len(zones) + 1))

    @cache
    def in_view(sight: int) -> Bools:
        return samples.in_view(store.sight(sight)[1])

    active: dict[int | None, int] = {}
    for index, edge_ms in enumerate(edges_ms[:-1]):
        for sight, change in changes[edge_ms]:
            active[sight] = active.get(sight, 0) + change
        if active := {sight: count for sight, count in active.items() if count}:
            views = [in_view(sight) for sight in active if sight is not None]
            shares[index] = *samples.shares(views), 1
    return np.array(edges_ms), shares


@lru_cache(4)
def _samples(zones: tuple[tuple[str, Corners], ...]) -> ZoneSamples:
    return ZoneSamples(dict(zones))


def _add_occupancy(
    figures: Floats, day: int, inside: Segments, edges_ms: Ints, shares: Floats
) -> None:
    """Sweeps through the day's stretches of constant head count, coverage and slot."""
    slots_ms = (day * DAY_S + np.arange(SLOTS_A_DAY + 1) * SLOT_S) * 1000
    goes_on = np.zeros(len(inside.visitor) + 1, bool)
    goes_on[1:-1] = inside.start_ms[1:] == inside.end_ms[:-1]
    starts_ms, ends_ms = (
        np.sort(inside.start_ms[~goes_on[:-1]]),
        np.sort(inside.end_ms[~goes_on[1:]]),
    )
    times_ms = np.concatenate([slots_ms, edges_ms, starts_ms, ends_ms])
    times_ms = np.sort(times_ms.clip(slots_ms[0], slots_ms[-1]))
    lengths_s = np.diff(times_ms) / 1000
    times_ms, lengths_s = times_ms[:-1][lengths_s > 0], lengths_s[lengths_s > 0]
    counts = starts_ms.searchsorted(times_ms, "right") - ends_ms.searchsorted(times_ms, "right")
    share = shares[edges_ms.searchsorted(times_ms, "right") - 1]
    slots = (times_ms - slots_ms[0]) // (SLOT_S * 1000)
    for figure, weights in (
        (PERSON_S, counts),
        (OCCUPIED_S, counts > 0),
        (WATCHED_S, (share > 0) | (counts > 0)),  # To see someone in a zone is to watch it.
        (COVERED_S, share),
    ):
        figures[:, figure] += np.bincount(slots, lengths_s * weights, SLOTS_A_DAY)
    width = int(counts.max()) + 2
    by_count_s = np.bincount(slots * width + counts, lengths_s, SLOTS_A_DAY * width)
    at_least_s = by_count_s.reshape(SLOTS_A_DAY, width)[:, :0:-1].cumsum(axis=1)
    needed_s = np.clip(at_least_s[:, -1:] / 2, 1e-9, MIN_PEAK_S - 1e-9)
    figures[:, PEAK] = np.maximum(figures[:, PEAK], (at_least_s >= needed_s).sum(axis=1))


def _spent(store: Store, day: int, layers: list[str]) -> Floats:
    names, size = list(store.zones()), SLOTS_A_DAY * len(layers)
    spent = np.zeros((len(names) + 1, size), np.float32)
    on_map = defaultdict(list)
    for index, layer in enumerate(layers):
        for map_number, slot, *row in store.select(
            "SELECT map, slot - ?2, seconds, cells FROM dwell CROSS JOIN counted_runs ON id = run"
            f" WHERE layer = ?1 AND slot >= ?2 AND slot < ?2 + {SLOTS_A_DAY}",
            layer,
            day * SLOTS_A_DAY,
        ):
            on_map[map_number].append((slot * len(layers) + index, *row))
    for map_number, rows in on_map.items():
        places, totals_s, blobs = zip(*rows, strict=True)
        spent[-1] += np.bincount(places, totals_s, size)
        cells = np.frombuffer(b"".join(blobs), CELL)
        place = np.repeat(places, [len(blob) // CELL.itemsize for blob in blobs])
        x, y = (cells["x"] + 0.5) * CELL_M, (cells["y"] + 0.5) * CELL_M
        for name, corners in store.zones(map_number).items():
            near = in_bounds(corners, x, y)
            inside = near[contains(corners, np.array([x[near], y[near]]).T)]
            spent[names.index(name)] += np.bincount(place[inside], cells["seconds"][inside], size)
    return spent.reshape(len(spent), SLOTS_A_DAY, len(layers)).transpose(1, 0, 2).copy()


def _episodes(store: Store, day: int, layers: list[str]) -> Floats:
    counts = np.zeros((SLOTS_A_DAY, len(layers)), np.float32)
    for slot, verb, count in store.select(
        f"SELECT CAST((start_s - ?1) / {SLOT_S} AS INTEGER), verb, count(*) FROM episodes"
        f" WHERE start_s >= ?1 AND start_s < ?1 + {DAY_S} AND {COUNTED} GROUP BY 1, 2",
        day * DAY_S,
    ):
        if verb in layers:
            counts[slot, layers.index(verb)] = count
    return counts
