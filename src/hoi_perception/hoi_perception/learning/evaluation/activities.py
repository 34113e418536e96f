"""Whether each labelled activity was noticed, for labels whose edges are loose."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from hoi_perception.learning.evaluation.metrics import Ranking, bootstrap, mean_of_defined, ratio
from hoi_perception.learning.evaluation.report import ActivityMetrics, ActivityRow, Estimate
from hoi_perception.util.arrays import Bools, Floats

EDGE_S = 1.0
"""Frames this near a label are not scored for AP."""
SLACK_S = 2.0
"""An episode this near a label of its class is not false."""
POSTURE_RUN_S = 1.0
"""A posture is an episode once it lasts this long, and bridges gaps of that length."""


@dataclass(frozen=True, slots=True)
class TimeRange:
    start_s: float
    end_s: float
    person: str | int | None = None
    """A label's name for them, or an episode's id of them."""

    def overlap_s(self, other: "TimeRange") -> float:
        """Negative for a gap."""
        return min(self.end_s, other.end_s) - max(self.start_s, other.start_s)


@dataclass(frozen=True)
class ClassRecord:
    """One class in one recording."""

    scores: Floats
    sure: list[TimeRange]
    unsure: list[TimeRange]
    episodes: list[TimeRange]


@dataclass(frozen=True)
class Record:
    subject: str
    times_s: Floats
    footage: list[TimeRange]
    classes: dict[str, ClassRecord]
    presences: dict[int, TimeRange]
    """When each person was first and last seen."""


def posture_runs(times_s: Iterable[float]) -> list[TimeRange]:
    runs: list[TimeRange] = []
    for time_s in times_s:
        goes_on = runs and time_s - runs[-1].end_s <= POSTURE_RUN_S
        runs.append(TimeRange(runs.pop().start_s if goes_on else time_s, time_s))
    return [run for run in runs if run.end_s - run.start_s >= POSTURE_RUN_S]


def names_of_people(record: Record) -> dict[object, object]:
    """The name that fits each id's episodes best. Two people seen at once never share a name."""
    shared_s: defaultdict[tuple[int, object], float] = defaultdict(float)
    for each in record.classes.values():
        for episode in each.episodes:
            for label in each.sure:
                if label.person and isinstance(episode.person, int):
                    shared_s[episode.person, label.person] += max(episode.overlap_s(label), 0)
    names: dict[int, object] = {}
    for person, name in sorted(shared_s, key=lambda pair: -shared_s[pair]):
        namesakes = (record.presences[other] for other, its in names.items() if its == name)
        is_taken = any(record.presences[person].overlap_s(other) > 0 for other in namesakes)
        if person not in names and shared_s[person, name] and not is_taken:
            names[person] = name
    return dict(names.items())


def _inside(times_s: Floats, ranges: Iterable[TimeRange], margin_s: float = 0) -> Bools:
    inside = np.zeros(len(times_s), dtype=bool)
    for each in ranges:
        inside |= (times_s >= each.start_s - margin_s) & (times_s <= each.end_s + margin_s)
    return inside


class _Tally:
    """One class over all recordings, which a bootstrap may weigh differently."""

    def __init__(self, name: str, records: Sequence[Record]) -> None:
        counts, truths, scores = zip(*(self._of(r, r.classes[name]) for r in records), strict=True)
        self.counts = np.array(counts).T
        self._record_of_frame = np.repeat(np.arange(len(records)), [*map(len, truths)])
        self._ranking = Ranking(np.concatenate(truths), np.concatenate(scores))

    def measures(self, weights: Floats) -> list[float]:
        """Labelled, found, false, the share covered, and AP."""
        labelled, found, false, frames, covered = self.counts @ weights
        ap = self._ranking.average_precision(weights[self._record_of_frame])
        return [labelled, found, false, ratio(covered, frames), ap]

    @staticmethod
    def _of(record: Record, its: ClassRecord) -> tuple[list[int], Bools, Floats]:
        times_s, allowed, names = record.times_s, its.sure + its.unsure, names_of_people(record)

        def fits(episode: TimeRange, label: TimeRange, slack_s: float = 0) -> bool:
            is_theirs = None in (label.person, episode.person)
            is_theirs = is_theirs or names.get(episode.person) == label.person
            return is_theirs and episode.overlap_s(label) >= -slack_s

        is_found = [any(fits(episode, label) for episode in its.episodes) for label in its.sure]
        false = sum(
            not any(fits(episode, label, SLACK_S) for label in allowed)
            for episode in its.episodes
            if any(episode.overlap_s(footage) >= 0 for footage in record.footage)
        )
        truth = _inside(times_s, its.sure)
        covered = _inside(times_s, compress(its.sure, is_found)) & _inside(times_s, its.episodes)
        scored = truth | (_inside(times_s, record.footage) & ~_inside(times_s, allowed, EDGE_S))
        counts = [len(is_found), sum(is_found), false, int(truth.sum()), int(covered.sum())]
        return counts, truth[scored], its.scores[scored]


def activity_metrics(records: Sequence[Record]) -> ActivityMetrics:
    tallies = {name: _Tally(name, records) for name in records[0].classes}
    hours = np.array([sum(f.end_s - f.start_s for f in r.footage) for r in records]) / 3600

    def measure(weights: Floats) -> list[float]:
        rows = np.reshape([tally.measures(weights) for tally in tallies.values()], (-1, 5))
        labelled, found, false = rows[:, :3].sum(axis=0)
        covered, ap = (mean_of_defined(column.tolist()) for column in rows.T[3:])
        return [ratio(found, labelled), covered, ap, ratio(false, hours @ weights)]

    def row(tally: _Tally) -> ActivityRow:
        labelled, found, false, covered, ap = tally.measures(evenly)
        return ActivityRow(
            labelled=int(labelled), found=int(found), false=int(false), covered=covered, ap=ap
        )

    evenly = np.ones(len(records))
    subjects = np.unique([record.subject for record in records], return_inverse=True)[1]
    found, covered, mean_ap, false_per_hour = (
        Estimate(value=value, low=low, high=high)
        for value, (low, high) in zip(measure(evenly), bootstrap(measure, subjects), strict=True)
    )
    return ActivityMetrics(
        found=found,
        covered=covered,
        mean_ap=mean_ap,
        false_per_hour=false_per_hour,
        classes={name: row(tally) for name, tally in tallies.items()},
    )
