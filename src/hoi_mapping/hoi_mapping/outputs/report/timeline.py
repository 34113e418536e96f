"""The timeline: every episode of a short period, or columns of time spent over a long one."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np

from hoi_mapping.outputs.report.formatting import duration, label, span, title
from hoi_mapping.store.days import PEAK, UNKNOWN_S, WATCHED_S
from hoi_mapping.store.queries import PastEpisode
from hoi_mapping.store.schema import DAY_S, PRESENCE, SLOT_S
from hoi_mapping.store.totals import HOUR_S, WEEK_S, Buckets, Totals

MAX_LANES = 20
MAX_COLUMNS = 140
MAX_TICKS = 7
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600)
_COLUMN_STEPS = (
    (SLOT_S, "quarter of an hour", "%H:%M"),
    (HOUR_S, "hour", "%a %H:%M"),
    (DAY_S, "day", "%d %b"),
    (WEEK_S, "week", "%d %b %Y"),
    (4 * WEEK_S, "four weeks", "%b %Y"),
    (52 * WEEK_S, "year", "%Y"),
)


class Mark(NamedTuple):
    """`start` and `size` are percentages of the chart. With no activity, it was not watched."""

    activity: str
    start: float
    size: float
    note: str


@dataclass(frozen=True, slots=True)
class Lanes:
    lanes: dict[tuple[str, str], list[Mark]]
    """By person and activity."""
    ticks: list[tuple[float, str]]
    gaps: list[Mark]


@dataclass(frozen=True, slots=True)
class Columns:
    columns: list[list[Mark]]
    ticks: list[tuple[float, str]]
    unit: str
    tallest_s: float


def lanes(
    episodes: list[PastEpisode],
    running: Sequence[tuple[float, float]],
    first_s: float,
    last_s: float,
) -> Lanes:
    """With too many people for a lane each, everyone shares a lane for each activity."""
    percent = 100 / max(last_s - first_s, 1)
    is_crowd = len({episode[:3] for episode in episodes}) > MAX_LANES
    runs = sorted({episode.run for episode in episodes})
    marks = defaultdict(list)
    for episode in sorted(episodes, key=lambda episode: episode[:5]):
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
    # Ticks are found in true time, since the wall clock may change on the way.
    fine_s, pattern = min(step_s, SLOT_S), "%H:%M:%S" if step_s < 60 else "%H:%M"
    ticks = [
        ((tick_s - first_s) * percent, label(pattern, tick_s))
        for tick_s in range(ceil(first_s / fine_s) * fine_s, int(last_s) + 1, fine_s)
        if (tick_s + time.localtime(tick_s).tm_gmtoff) % step_s == 0
    ]
    gaps = [
        Mark("", (start_s - first_s) * percent, (end_s - start_s) * percent, "Not watched")
        for start_s, end_s in _gaps(running, first_s, last_s)
        if (end_s - start_s) * percent > 0.5
    ]
    return Lanes(dict(marks), ticks, gaps)


def _gaps(
    running: Sequence[tuple[float, float]], first_s: float, last_s: float
) -> list[tuple[float, float]]:
    gaps, seen_s = [], first_s
    for start_s, end_s in [*sorted(running), (last_s, last_s)]:
        gaps.append((seen_s, min(start_s, last_s)))
        seen_s = max(seen_s, end_s)
    return gaps


def column_buckets(slots: range) -> Buckets:
    return Buckets.of(slots, _column_step(slots)[0])


def _column_step(slots: range) -> tuple[int, str, str]:
    fitting = (step for step in _COLUMN_STEPS if len(slots) * SLOT_S / step[0] < MAX_COLUMNS)
    return next(fitting, _COLUMN_STEPS[-1])


def columns(totals: Totals, verbs: Sequence[str]) -> Columns:
    """Presence stands behind the verbs, which are stacked."""
    _, unit, pattern = _column_step(totals.buckets.slots)
    names = [PRESENCE, *verbs]
    spent_s = totals.spent[:, -1, [totals.layers.index(name) for name in names]]
    tallest_s = max(float(spent_s.max()), float(spent_s[:, 1:].sum(axis=1).max()), 1)
    labels = [label(pattern, start_s) for start_s in totals.buckets.edges_s[:-1].tolist()]
    marks: list[list[Mark]] = []
    for when, seconds, figures in zip(labels, spent_s, totals.occupancy[:, -1], strict=True):
        is_unseen = not (figures[WATCHED_S] or figures[UNKNOWN_S] or seconds.any())
        marks.append([Mark("", 0, 100, f"{when}: not watched")] * is_unseen)
        peak = f", peak {figures[PEAK]:.0f}" if figures[WATCHED_S] else ""
        sizes = seconds / tallest_s * 100
        bases = np.concatenate([[0, 0], sizes[1:].cumsum()]).tolist()
        for index in np.flatnonzero(sizes).tolist():
            note = f"{when}: {title(names[index])}, {duration(seconds[index])}{peak * (index == 0)}"
            marks[-1].append(Mark(names[index], bases[index], float(sizes[index]), note))
    count = len(labels)
    ticks = [((index + 0.5) / count * 100, when) for index, when in enumerate(labels)]
    stride = ceil(count / MAX_TICKS)
    return Columns(marks, ticks[stride // 2 : count - stride // 4 : stride], unit, tallest_s)
