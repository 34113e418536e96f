"""The time ranges that mark examples in a recording, and the frames at their edges."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hoi_perception.learning.labels.numbers import parse_time_s
from hoi_perception.learning.training.samples import Sample
from hoi_perception.util.errors import UserError

_DASH = re.compile(r"\s*(?:[-\N{EN DASH}]|\.\.|\bto\b)\s*")
EDGE_S = 0.5
"""The expected error in the ends of a range."""
SAME_APPEARANCE_COSINE = 0.9
"""Cosine between appearance vectors."""
SAME_GEOMETRY_DISTANCE = 1.0
"""Distance between arm and stance features, used when there is no appearance."""


@dataclass(frozen=True)
class TimeRange:
    start_s: float
    """Below 0 it counts back from the recording's end."""
    end_s: float = math.inf

    def placed(self, duration_s: float) -> "TimeRange":
        return self if self.start_s >= 0 else TimeRange(max(duration_s + self.start_s, 0))

    def distance_s(self, time_s: float) -> float:
        return max(self.start_s - time_s, time_s - self.end_s, 0)


def parse_range(text: str) -> TimeRange:
    """`3-7.5`, `1:05-1:20`, `12-` for all after 12 s, or `last 2`."""
    words = text.strip().lower()
    try:
        if words.startswith("last"):
            start_s, end_s = -parse_time_s(words.removeprefix("last")), math.inf
            if start_s == 0:
                raise ValueError("it is empty")
            return TimeRange(start_s, end_s)
        if len(ends := _DASH.split(words)) != 2 or not ends[0]:
            raise ValueError("write START-END, START- or `last SECONDS`")
        start_s, end_s = parse_time_s(ends[0]), parse_time_s(ends[1]) if ends[1] else math.inf
        if end_s <= start_s:
            raise ValueError("it does not end after its start")
    except ValueError as error:
        raise UserError(f"{text!r} is not a time range: {error}") from error
    return TimeRange(start_s, end_s)


def without_edge_frames(samples: Sequence[Sample]) -> list[Sample]:
    """Drops counter-examples next to a time range that still look like its first or last frame."""
    dropped = set()
    for order in (range(len(samples)), range(len(samples) - 1, -1, -1)):
        edge = None
        for index in order:
            sample = samples[index]
            if sample.is_example:
                edge = sample
            elif edge and (abs(sample.time_s - edge.time_s) <= EDGE_S or _alike(sample, edge)):
                dropped.add(index)
            else:
                edge = None
    return [sample for index, sample in enumerate(samples) if index not in dropped]


def _alike(first: Sample, second: Sample) -> bool:
    one, other = first.features.groups, second.features.groups
    if len(one["appearance"]):
        return bool(one["appearance"] @ other["appearance"] >= SAME_APPEARANCE_COSINE)
    return bool(
        sum(np.square(one[g] - other[g]).sum() for g in ("arms", "stance"))
        < SAME_GEOMETRY_DISTANCE**2
    )
