"""The timeline: every episode of a short period, or columns of time spent over a long one."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np

from hoi_mapping.floor.layers import Layer
from hoi_mapping.outputs.report.formatting import duration, local_s, span, title
from hoi_mapping.store.queries import PastEpisode
from hoi_mapping.store.schema import PRESENCE, SLOT_S

HOUR_S, DAY_S = 3600, 86400
MONDAY_S = 4 * DAY_S
MAX_LANES = 20
MAX_COLUMNS = 110
MAX_TICKS = 7
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600)
_COLUMN_STEPS = (
    (SLOT_S, "quarter of an hour", "%H:%M"),
    (HOUR_S, "hour", "%a %H:%M"),
    (DAY_S, "day", "%d %b"),
    (7 * DAY_S, "week", "%d %b %Y"),
    (28 * DAY_S, "four weeks", "%b %Y"),
    (364 * DAY_S, "year", "%Y"),
)


class Mark(NamedTuple):
    """`start` and `size` are percentages of the chart."""

    activity: str
    start: float
    size: float
    note: str


@dataclass(frozen=True, slots=True)
class Lanes:
    lanes: dict[tuple[str, str], list[Mark]]
    """By person and activity."""
    ticks: list[tuple[float, str]]


@dataclass(frozen=True, slots=True)
class Columns:
    columns: list[list[Mark]]
    ticks: list[tuple[float, str]]
    unit: str
    tallest_s: float


def lanes(episodes: list[PastEpisode], first_s: float, last_s: float) -> Lanes:
    """With too many people for a lane each, everyone shares a lane for each activity."""
    percent = 100 / max(last_s - first_s, 1)
    is_crowd = len({episode[:3] for episode in episodes}) > MAX_LANES
    runs = sorted({episode.run for episode in episodes})
    marks = defaultdict(list)
    for episode in sorted(episodes):
        who = f"Person {episode.person}"
        if len(runs) > 1:
            who += f" (run {runs.index(episode.run) + 1})"
        thing = episode.object and f" ({episode.object})"
        lasted = duration(episode.end_s - episode.start_s)
        when = span(episode.start_s, episode.end_s)
        note = ", ".join([f"{who}: {episode.verb}{thing}", lasted, *episode.zones, when])
        start_s, end_s = max(episode.start_s, first_s), min(episode.end_s, last_s)
        mark = Mark(episode.verb, (start_s - first_s) * percent, (end_s - start_s) * percent, note)
        marks["" if is_crowd else who, episode.verb].append(mark)

    step_s = next(step for step in _TICK_STEPS_S if (last_s - first_s) / step <= MAX_TICKS)
    start_s, end_s = local_s(np.array([first_s]))[0] + np.array([0, last_s - first_s])
    ticks = [
        ((tick_s - start_s) * percent, _label("%H:%M:%S" if step_s < 60 else "%H:%M", tick_s))
        for tick_s in range(ceil(start_s / step_s) * step_s, int(end_s) + 1, step_s)
    ]
    return Lanes(dict(marks), ticks)


def columns(layers: Mapping[str, Layer]) -> Columns:
    """Presence stands behind the other layers, which are stacked."""
    times_s = {name: local_s(layer.slot_starts_s) - MONDAY_S for name, layer in layers.items()}
    every_s = np.concatenate(list(times_s.values()))
    step_s, unit, pattern = next(
        (step for step in _COLUMN_STEPS if np.ptp(every_s) / step[0] < MAX_COLUMNS),
        _COLUMN_STEPS[-1],
    )
    first = int(every_s.min() // step_s)
    count = int(every_s.max() // step_s) - first + 1
    sums_s = {
        name: np.bincount((times_s[name] // step_s).astype(int) - first, layer.slot_totals_s, count)
        for name, layer in layers.items()
    }
    stacked_s = np.sum([np.zeros(count), *(s for n, s in sums_s.items() if n != PRESENCE)], axis=0)
    tallest_s = max(float(np.max([stacked_s, *sums_s.values()])), 1)
    labels = [_label(pattern, (first + index) * step_s + MONDAY_S) for index in range(count)]
    marks: list[list[Mark]] = [[] for _ in labels]
    for index, label in enumerate(labels):
        base = 0.0
        for name, seconds in sums_s.items():
            if size := float(seconds[index]) / tallest_s * 100:
                note = f"{label}: {title(name)}, {duration(seconds[index])}"
                marks[index].append(Mark(name, 0 if name == PRESENCE else base, size, note))
                base += 0 if name == PRESENCE else size
    ticks = [((index + 0.5) / count * 100, label) for index, label in enumerate(labels)]
    stride = ceil(count / MAX_TICKS)
    return Columns(marks, ticks[stride // 2 : count - stride // 4 : stride], unit, tallest_s)


def _label(pattern: str, local_time_s: float) -> str:
    return time.strftime(pattern, time.gmtime(local_time_s))
