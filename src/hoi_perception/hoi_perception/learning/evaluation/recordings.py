"""Scores what was recognised in recordings against labelled intervals."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.learning.evaluation import episodes
from hoi_perception.learning.evaluation.classes import Answer, Classes, Truth
from hoi_perception.learning.evaluation.episodes import Span
from hoi_perception.learning.evaluation.report import Coverage, EpisodeOutcome, Report
from hoi_perception.learning.evaluation.samples import Sample, interaction_figures, posture_figures
from hoi_perception.learning.labels.files import Interval
from hoi_perception.records import Interactions
from hoi_perception.util.errors import UserError

OVERRUN_S = 1.0
"""People round a recording's length up; a label that overruns by more is probably mistyped."""
_TIME_DIGITS = 4
"""A bag's stamps and a video's differ by rounding, which must not move a frame over an edge."""

_log = logging.getLogger(__name__)


class Recognised:
    """Collects one recording's results as they come, and keeps only what scoring needs."""

    def __init__(self, name: str, intervals: Sequence[Interval], classes: Classes) -> None:
        self.name = name
        self.frames_unreadable = 0
        self._intervals, self._classes = intervals, classes
        self._times_s: list[float] = []
        self._answers: list[Answer] = []
        self._episodes: defaultdict[int, list[Span]] = defaultdict(list)

    def add_frame(self, interactions: Interactions) -> None:
        """Labels name no person: anybody's interaction counts, and the largest one's posture."""
        people = sorted(interactions.people, key=lambda each: -float(boxes.areas(each.body.xyxy)))
        self._times_s.append(round(interactions.time_s, _TIME_DIGITS))
        self._answers.append(self._classes.answer(people))

    def add_episode(self, verb: str, name: str | None, span: Span) -> None:
        self._episodes[self._classes.index(verb, name)].append(span)

    def check_labels(self) -> None:
        length_s = self._length_s()
        for interval in self._intervals:
            cause = f"{interval.place}: {self.name} is only {length_s:.1f} s long, but this"
            if interval.start_s >= length_s:
                raise UserError(
                    f"{cause} starts at {interval.start_s:g} s. Times count from the first frame,"
                    " and a spreadsheet turns 1:05 into 1:05:00"
                )
            if interval.end_s > length_s + OVERRUN_S:
                _log.warning("%s ends at %g s", cause, interval.end_s)

    def samples(self, unit: int) -> list[Sample]:
        return [
            Sample(truth, answer, not answer.is_anybody and _has_somebody(truth), unit)
            for truth, answer in zip(self._truths(), self._answers, strict=True)
        ]

    def outcomes(self, samples: Sequence[Sample]) -> Iterator[EpisodeOutcome]:
        times_s, length_s = np.array(self._times_s), self._length_s()
        judged = np.array([sample.truth.judged for sample in samples])

        def is_judged(span: Span, index: int) -> bool:
            first, last = times_s.searchsorted([span.start_s, span.end_s])
            return bool(judged[min(first, len(judged) - 1) : last + 1, index].mean() >= 0.5)

        for index, name in enumerate(self._classes.names):
            labelled = episodes.joined(
                Span(interval.start_s, min(interval.end_s, length_s))
                for interval in self._intervals
                if self._classes.named_by([interval.label])[index]
            )
            found = episodes.joined(self._episodes[index])
            yield from episodes.outcomes(
                self.name,
                name,
                [span for span in labelled if is_judged(span, index)],
                [span for span in found if is_judged(span, index)],
            )
            unjudged = (span for span in found if not is_judged(span, index))
            yield from (episodes.outcome(self.name, name, span, "not judged") for span in unjudged)

    def judged_s(self, samples: Sequence[Sample]) -> float:
        lasting_s = np.diff(self._times_s, append=self._length_s())
        return float(lasting_s @ [sample.truth.judged.any() for sample in samples])

    def _length_s(self) -> float:
        """Until the end of the last frame."""
        steps_s = np.diff(self._times_s)
        return self._times_s[-1] + (float(np.median(steps_s)) if len(steps_s) else 1e-3)

    def _truths(self) -> Iterator[Truth]:
        starts_s, ends_s = np.array([(each.start_s, each.end_s) for each in self._intervals]).T

        @cache
        def truth(rows: tuple[int, ...]) -> Truth:
            return self._classes.truth([self._intervals[row].label for row in rows])

        for time_s in self._times_s:
            yield truth(tuple(np.flatnonzero((starts_s <= time_s) & (time_s < ends_s)).tolist()))


def evaluate_recordings(recordings: Sequence[Recognised], classes: Classes) -> Report:
    each = [(recording, recording.samples(unit)) for unit, recording in enumerate(recordings)]
    samples = [sample for _, its_samples in each for sample in its_samples]
    outcomes = [
        outcome
        for recording, its_samples in each
        for outcome in sorted(recording.outcomes(its_samples), key=lambda one: one.start_s)
    ]
    hours = sum(recording.judged_s(its_samples) for recording, its_samples in each) / 3600
    coverage = Coverage(
        files=len(recordings),
        frames_read=len(samples),
        frames_unreadable=sum(recording.frames_unreadable for recording in recordings),
        frames_scored=sum(sample.is_scored for sample in samples),
        people_missed=sum(sample.is_missed for sample in samples),
        other_labels=classes.other_labels,
    )
    return Report(
        kind="recordings",
        coverage=coverage,
        interactions=interaction_figures(samples, classes.names),
        posture=posture_figures(samples),
        episodes=episodes.episode_figures(outcomes, hours),
    )


def _has_somebody(truth: Truth) -> bool:
    return bool(truth.postures or truth.present.any())
