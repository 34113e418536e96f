"""Reads stored tracks, and finds the visits to a zone in them."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from hoi_mapping.floor.zones import (
    ENTER_S,
    INSIDE_M,
    LINGER_S,
    MAX_GAP_S,
    OUTSIDE_M,
    Corners,
    border_distances_m,
    contains,
    in_bounds,
)
from hoi_mapping.store.reader import COUNTED, Store
from hoi_mapping.store.schema import DAY_S, SEGMENT
from hoi_perception.util.arrays import Bools, Floats, Ints

FOLLOWED_S = 7 * DAY_S
"""How far past the day of its start a visit is followed."""
_CONTEXT_S = 3600

VISIT = np.dtype(
    [("zone", "<u4"), ("run", "<u4"), ("person", "<u4"), ("start_s", "<f8"), ("end_s", "<f8")]
)


@dataclass(frozen=True, slots=True)
class Segments:
    """Parallel arrays, by visitor and then by time. Positions are NaN where unknown."""

    visitor: Ints
    """The run in the upper 32 bits, and the person in the lower."""
    start_ms: Ints
    end_ms: Ints
    x: Floats
    y: Floats

    @classmethod
    def read(cls, store: Store, since_s: int, until_s: int) -> Self:
        rows = store.select(
            "SELECT minute, run, segments FROM tracks"
            f" WHERE minute >= ? AND minute < ? AND {COUNTED}",
            since_s // 60,
            until_s // 60,
        )
        minutes, runs, blobs = zip(*rows, strict=True) if rows else ((), (), ())
        stored = np.frombuffer(b"".join(blobs), SEGMENT)
        counts = np.array([len(blob) // SEGMENT.itemsize for blob in blobs], int)
        minute_ms = np.repeat(np.array(minutes, np.int64) * 60_000, counts)
        visitor = np.repeat(np.array(runs, np.int64) << 32, counts) | stored["person"]
        times_ms = minute_ms + stored["start_ms"], minute_ms + stored["end_ms"]
        return cls(visitor, *times_ms, stored["x"], stored["y"])._by_visitor()

    def __getitem__(self, chosen: Ints | Bools) -> Self:
        chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def followed_by(self, later: Self) -> Self:
        pairs = ((getattr(self, each.name), getattr(later, each.name)) for each in fields(self))
        return type(self)(*map(np.concatenate, pairs))._by_visitor()

    def _by_visitor(self) -> Self:
        return self[np.argsort(self.visitor, kind="stable")]

    @property
    def run(self) -> Ints:
        return self.visitor >> 32


def tracks_around(store: Store, day: int) -> Segments:
    """The day's, with enough before it and after it to tell where its visits begin and end."""
    end_s = (day + 1) * DAY_S
    segments = Segments.read(store, day * DAY_S - _CONTEXT_S, end_s + _CONTEXT_S)
    visitors = np.unique(segments.visitor[segments.start_ms < end_s * 1000])
    segments = segments[np.isin(segments.visitor, visitors)]
    for since_s in range(end_s + _CONTEXT_S, end_s + FOLLOWED_S, DAY_S // 4):
        staying = segments.visitor[segments.end_ms >= (since_s - MAX_GAP_S) * 1000]
        if not len(staying):
            break
        later = Segments.read(store, since_s, since_s + DAY_S // 4)
        segments = segments.followed_by(later[np.isin(later.visitor, staying)])
    return segments


def near_zone(segments: Segments, corners: Corners) -> tuple[Segments, Floats]:
    """Those in the zone or at its border, and how far inside each is: negative if outside."""
    near = segments[in_bounds(corners, segments.x, segments.y, OUTSIDE_M)]
    xy_map = np.array([near.x, near.y]).T
    distances_m = border_distances_m(corners, xy_map)
    depths_m = np.where(contains(corners, xy_map), distances_m, -1e-9 - distances_m)
    return near[depths_m >= -OUTSIDE_M], depths_m[depths_m >= -OUTSIDE_M]


def find_stays(near: Segments, depths_m: Floats) -> tuple[np.ndarray, Bools, Floats]:
    """Each stay from its first instant inside to its last, whether it is enough for a visit, and
    when the person left the border, until which time it could still have grown.
    """
    is_first, is_inside = np.ones(len(depths_m), bool), depths_m >= 0
    is_first[1:] = (near.visitor[1:] != near.visitor[:-1]) | (
        near.start_ms[1:] - near.end_ms[:-1] > MAX_GAP_S * 1000
    )
    stay, inside = np.cumsum(is_first), near[is_inside]
    numbers, firsts, counts = np.unique(stay[is_inside], return_index=True, return_counts=True)
    stays = np.zeros(len(numbers), VISIT)
    stays["run"], stays["person"] = inside.run[firsts], inside.visitor[firsts] & 0xFFFFFFFF
    stays["start_s"] = inside.start_ms[firsts] / 1000
    stays["end_s"] = inside.end_ms[firsts + counts - 1] / 1000
    lengths_ms = near.end_ms - near.start_ms
    inside_ms, well_inside_ms = (
        np.bincount(stay, lengths_ms * (depths_m >= least_m))[numbers] for least_m in (0, INSIDE_M)
    )
    is_visit = (well_inside_ms >= ENTER_S * 1000) | (inside_ms >= LINGER_S * 1000)
    return stays, is_visit, near.end_ms[np.searchsorted(stay, numbers, "right") - 1] / 1000
