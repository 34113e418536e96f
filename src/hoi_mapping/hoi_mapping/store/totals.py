"""Adds the quarters of an hour of many days up into local hours, days or weeks."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, Self

import numpy as np

from hoi_mapping.store.days import FIGURES, PEAK, Day
from hoi_mapping.store.schema import DAY_S, SLOT_S, SLOTS_A_DAY
from hoi_perception.util.arrays import Floats, Ints

By = Literal["hour", "day", "week", "total"]
HOUR_S, WEEK_S = 3600, 7 * DAY_S
MONDAY_S = 4 * DAY_S
"""The first one of 1970."""
LENGTHS_S = {"hour": HOUR_S, "day": DAY_S, "week": WEEK_S}


def wall_clock_s(slots: range) -> Ints:
    """Each one's start, in seconds since a Monday's midnight on the local clock."""
    starts_s = np.arange(slots.start, slots.stop, dtype=np.int64) * SLOT_S
    firsts = range(0, len(slots) + SLOTS_A_DAY, SLOTS_A_DAY)
    daily_s = np.array([_offset_s((slots.start + first) * SLOT_S) for first in firsts])
    offsets_s = np.repeat(daily_s, SLOTS_A_DAY)[: len(slots)]
    for day in np.flatnonzero(np.diff(daily_s)).tolist():  # The clocks change.
        part = slice(day * SLOTS_A_DAY, (day + 1) * SLOTS_A_DAY)
        offsets_s[part] = [_offset_s(each) for each in starts_s[part].tolist()]
    return np.asarray(starts_s + offsets_s - MONDAY_S)


def _offset_s(time_s: int) -> int:
    return time.localtime(time_s).tm_gmtoff


@dataclass(frozen=True, slots=True)
class Buckets:
    slots: range
    of_slot: Ints
    edges_s: Ints
    """One more than there are buckets. The outer two may lie beyond the slots."""

    @classmethod
    def of(cls, slots: range, length_s: int | None) -> Self:
        """Of one length on the wall clock, or a single one. An hour that comes twice makes two."""
        if not slots or length_s is None:
            edges_s = np.array([slots.start, slots.stop][: 1 + bool(slots)]) * SLOT_S
            return cls(slots, np.zeros(len(slots), int), edges_s)
        margin = (length_s + 2 * HOUR_S) // SLOT_S
        around = range(slots.start - margin, slots.stop + margin)
        numbers, into_s = np.divmod(wall_clock_s(around), length_s)
        is_first = np.diff(numbers, prepend=numbers[0] - 1) != 0
        if length_s <= HOUR_S:
            is_first |= into_s == 0
        of_slot = (np.cumsum(is_first) - 1)[margin:-margin]
        firsts = np.flatnonzero(is_first)[of_slot[0] : of_slot[-1] + 2]
        return cls(slots, of_slot - of_slot[0], (around.start + firsts) * SLOT_S)

    @classmethod
    def of_usual_week(cls, slots: range) -> Self:
        """One for each hour from Monday to Sunday."""
        return cls(slots, wall_clock_s(slots) % WEEK_S // HOUR_S, np.arange(0, WEEK_S + 1, HOUR_S))

    def __len__(self) -> int:
        return len(self.edges_s) - 1


class Totals:
    """The arrays of `Day`, with buckets in place of slots, and only the layers asked for."""

    def __init__(self, buckets: Buckets, zones: int, layers: Sequence[str] = ()) -> None:
        self.buckets, self.layers = buckets, list(layers)
        self.occupancy = np.zeros((len(buckets), zones + 1, FIGURES))
        self.spent = np.zeros((len(buckets), zones + 1, len(layers)))
        self.episodes = np.zeros((len(buckets), len(layers)))

    def add(self, day: Day) -> None:
        offset = day.number * SLOTS_A_DAY - self.buckets.slots.start
        buckets = self.buckets.of_slot[max(offset, 0) : max(offset + SLOTS_A_DAY, 0)]
        if not len(buckets):
            return
        part = slice(max(-offset, 0), max(-offset, 0) + len(buckets))
        firsts, summing = _grouping((buckets[1:] != buckets[:-1]).tobytes())
        rows = buckets[firsts]

        def summed(values: Floats) -> Floats:
            sums = summing @ values[part].reshape(len(buckets), -1)
            return sums.reshape(len(rows), *values.shape[1:])

        before, peaks = (
            self.occupancy[rows],
            np.maximum.reduceat(day.occupancy[part, :, PEAK], firsts),
        )
        after = before + summed(day.occupancy)
        after[..., PEAK] = np.maximum(before[..., PEAK], peaks)
        self.occupancy[rows] = after
        if self.layers:
            picking = _picking(tuple(day.layers), tuple(self.layers))
            self.spent[rows] += summed(day.spent) @ picking
            self.episodes[rows] += summed(day.episodes) @ picking


@lru_cache(64)
def _grouping(changes: bytes) -> tuple[Ints, Floats]:
    """Each group's first slot, and the matrix that sums the groups. Most days share them."""
    is_first = np.frombuffer(b"\1" + changes, bool)
    return np.flatnonzero(is_first), np.eye(int(is_first.sum()))[:, is_first.cumsum() - 1].copy()


@lru_cache(64)
def _picking(stored: tuple[str, ...], wanted: tuple[str, ...]) -> Floats:
    return np.asarray(np.equal.outer(np.array(stored, object), np.array(wanted, object)), float)


def overall(occupancy: np.ndarray, axis: int = 0) -> np.ndarray:
    """Joins buckets: the highest peak, and the sum of every other figure."""
    joined = occupancy.sum(axis=axis)
    joined[..., PEAK] = occupancy[..., PEAK].max(axis=axis, initial=0)
    return np.asarray(joined)
