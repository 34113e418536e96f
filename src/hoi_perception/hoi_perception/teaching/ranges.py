"""Stretches of a recording, as people type them."""

import math
import re
from dataclasses import dataclass

from hoi_perception.errors import UserError
from hoi_perception.labels.numbers import parse_time_s

_DASH = re.compile(r"\s*(?:[-\N{EN DASH}]|\.\.|\bto\b)\s*")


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
