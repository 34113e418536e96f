"""Scores the frames and episodes that were recognised in recordings against labelled intervals."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from hoi_perception.classes import IGNORE, NOTHING, Label
from hoi_perception.geometry import boxes
from hoi_perception.learning.evaluation.activities import (
    ClassRecord,
    Record,
    TimeRange,
    activity_metrics,
    posture_runs,
)
from hoi_perception.learning.evaluation.classes import Classes, GroundTruth, Prediction
from hoi_perception.learning.evaluation.metrics import Counts, ratio
from hoi_perception.learning.evaluation.report import (
    Coverage,
    EpisodeMetrics,
    EpisodeOutcome,
    Outcome,
    Report,
)
from hoi_perception.learning.evaluation.samples import (
    Sample,
    class_metrics,
    interaction_metrics,
    posture_metrics,
)
from hoi_perception.learning.labels.files import FOOTAGE, Interval
from hoi_perception.records import Interactions
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

SAME_EPISODE_IOU = 0.25
OVERRUN_S = 1.0
"""People around a recording's length up; a label that overruns by more is probably mistyped."""
LYING = Label("lying")
_TIME_DIGITS = 4
"""A bag's stamps and a video's differ by rounding, which must not move a frame over an edge."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, order=True)
class Span:
    start_s: float
    end_s: float
    announced_s: float = np.nan
    """When its start was published, which is later than the start itself."""

    def iou(self, other: "Span") -> float:
        shared_s = min(self.end_s, other.end_s) - max(self.start_s, other.start_s)
        return shared_s / (max(self.end_s, other.end_s) - min(self.start_s, other.start_s))


def joined(spans: Iterable[Span]) -> list[Span]:
    """Merges spans that touch or overlap, whoever acts in them."""
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start_s <= result[-1].end_s:
            result[-1] = replace(result[-1], end_s=max(result[-1].end_s, span.end_s))
        else:
            result.append(span)
    return result


def outcomes(
    file: str, name: str, labelled: Sequence[Span], found: Sequence[Span]
) -> Iterator[EpisodeOutcome]:
    """One class in one recording. Matching is one to one, so extra fragments are errors."""
    pairs = [(label.iou(episode), label, episode) for label in labelled for episode in found]
    match: dict[Span, Span] = {}
    for _, label, episode in sorted((p for p in pairs if p[0] >= SAME_EPISODE_IOU), reverse=True):
        if label not in match and episode not in match.values():
            match[label] = episode
    for label in labelled:
        if label in match:
            yield outcome(file, name, label, "found", match[label].announced_s - label.start_s)
        else:
            yield outcome(file, name, label, "missed")
    for span in (span for span in found if span not in match.values()):
        overlaps = any(label.iou(span) > 0 for label in labelled)
        yield outcome(file, name, span, "mistimed" if overlaps else "false")


def outcome(
    file: str, name: str, span: Span, result: Outcome, delay_s: float = np.nan
) -> EpisodeOutcome:
    return EpisodeOutcome(
        file=file,
        name=name,
        start_s=span.start_s,
        end_s=span.end_s,
        outcome=result,
        onset_delay_s=delay_s,
    )


def episode_metrics(every: list[EpisodeOutcome], hours: float) -> EpisodeMetrics:
    judged = [each for each in every if each.outcome != "not judged"]
    delays_s = [each.onset_delay_s for each in judged if each.outcome == "found"]
    return EpisodeMetrics(
        **dict(class_metrics(_count_outcomes(judged))),
        hours=round(hours, 6),
        false_per_hour=ratio(sum(each.outcome == "false" for each in judged), hours),
        onset_delay_s=float(np.median(delays_s)) if delays_s else np.nan,
        classes={
            name: class_metrics(_count_outcomes(each for each in judged if each.name == name))
            for name in sorted({each.name for each in judged})
        },
        outcomes=every,
    )


def _count_outcomes(judged: Iterable[EpisodeOutcome]) -> Counts:
    counts = Counter(each.outcome for each in judged)
    found = counts["found"]
    return Counts(found + counts["missed"], found + counts["mistimed"] + counts["false"], found)


class RecordingScorer:
    """Collects one recording's results as they come, and keeps only what scoring needs."""

    def __init__(self, name: str, intervals: Sequence[Interval], classes: Classes) -> None:
        self.name = name
        self.frames_unreadable = 0
        self._intervals, self._classes = intervals, classes
        self._times_s: list[float] = []
        self._predictions: list[Prediction] = []
        self._episodes: defaultdict[int, list[Span]] = defaultdict(list)
        self._own_episodes: defaultdict[int, list[TimeRange]] = defaultdict(list)
        self._presences: dict[int, TimeRange] = {}
        self._is_lying: list[bool] = []

    def add_frame(self, interactions: Interactions) -> None:
        """Anybody's interaction counts, and the largest one's posture."""
        people = sorted(interactions.people, key=lambda each: -float(boxes.areas(each.body.xyxy)))
        self._times_s.append(round(interactions.time_s, _TIME_DIGITS))
        self._predictions.append(self._classes.prediction(people))
        self._is_lying.append(any(person.posture == LYING.verb for person in people))

    def add_people(self, time_s: float, ids: Iterable[int]) -> None:
        for person in ids:
            first_s = self._presences[person].start_s if person in self._presences else time_s
            self._presences[person] = TimeRange(first_s, time_s)

    def add_episode(
        self, verb: str, name: str | None, span: Span, person: int | None = None
    ) -> None:
        index = self._classes.index(verb, name)
        self._episodes[index].append(span)
        self._own_episodes[index].append(TimeRange(span.start_s, span.end_s, person))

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
                if interval.end_s >= 3600 and interval.end_s % 60 == 0:
                    raise UserError(
                        f"{cause} ends at {interval.end_s:g} s: a spreadsheet turns 1:05 into"
                        " 1:05:00, so write 1m 5s"
                    )
                _log.warning("%s ends at %g s", cause, interval.end_s)

    def record(self, has_lying: bool) -> Record:
        """With a `footage` or `none` row every class is scored, and else the labelled ones."""
        rows, classes = self._intervals, self._classes
        times_s, length_s = np.array(self._times_s), self._length_s()
        scores = np.nan_to_num([each.scores for each in self._predictions])
        footage = [TimeRange(r.start_s, r.end_s) for r in rows if r.label == FOOTAGE and r.is_sure]
        ignored = [TimeRange(r.start_s, r.end_s) for r in rows if r.label.verb == IGNORE]
        is_exhaustive = any(row.label.verb in (NOTHING, FOOTAGE.verb) for row in rows)

        def of(own: list[Interval], scores: Floats, episodes: list[TimeRange]) -> ClassRecord:
            sure, unsure = (
                [TimeRange(r.start_s, r.end_s, r.person) for r in own if r.is_sure == is_sure]
                for is_sure in (True, False)
            )
            return ClassRecord(scores, sure, unsure + ignored, episodes)

        records = {
            name: of(
                [row for row in rows if classes.named_by([row.label])[index]],
                scores[:, index],
                self._own_episodes[index] if is_exhaustive or classes.is_labelled[index] else [],
            )
            for index, name in enumerate(classes.names)
        }
        if has_lying and LYING.verb not in records:
            own, runs = [r for r in rows if r.label == LYING], posture_runs(times_s[self._is_lying])
            records[LYING.verb] = of(own, np.array(self._is_lying, dtype=float), runs)
        subject = rows[0].subject or str(rows[0].file)
        return Record(
            subject, times_s, footage or [TimeRange(0, length_s)], records, self._presences
        )

    @property
    def may_show_lying(self) -> bool:
        return any(row.label in (LYING, FOOTAGE) for row in self._intervals)

    def samples(self, unit: int) -> list[Sample]:
        return [
            Sample(truth, prediction, not prediction.has_people and _has_somebody(truth), unit)
            for truth, prediction in zip(self._truths(), self._predictions, strict=True)
        ]

    def outcomes(self, samples: Sequence[Sample]) -> Iterator[EpisodeOutcome]:
        times_s, length_s = np.array(self._times_s), self._length_s()
        judged = np.array([sample.truth.judged for sample in samples])

        def is_judged(span: Span, index: int) -> bool:
            first, last = times_s.searchsorted([span.start_s, span.end_s])
            return bool(judged[min(first, len(judged) - 1) : last + 1, index].mean() >= 0.5)

        for index, name in enumerate(self._classes.names):
            labelled = joined(
                Span(interval.start_s, min(interval.end_s, length_s))
                for interval in self._intervals
                if self._classes.named_by([interval.label])[index] and interval.is_sure
            )
            found = joined(self._episodes[index])
            yield from outcomes(
                self.name,
                name,
                [span for span in labelled if is_judged(span, index)],
                [span for span in found if is_judged(span, index)],
            )
            unjudged = (span for span in found if not is_judged(span, index))
            yield from (outcome(self.name, name, span, "not judged") for span in unjudged)

    def judged_s(self, samples: Sequence[Sample]) -> float:
        lasting_s = np.diff(self._times_s, append=self._length_s())
        return float(lasting_s @ [sample.truth.judged.any() for sample in samples])

    def _length_s(self) -> float:
        """Until the end of the last frame."""
        steps_s = np.diff(self._times_s)
        return self._times_s[-1] + (float(np.median(steps_s)) if len(steps_s) else 1e-3)

    def _truths(self) -> Iterator[GroundTruth]:
        starts_s, ends_s = np.array([(each.start_s, each.end_s) for each in self._intervals]).T
        has_footage = any(each.label == FOOTAGE for each in self._intervals)

        @cache
        def truth(rows: tuple[int, ...]) -> GroundTruth:
            now = [self._intervals[row] for row in rows]
            sure = [row.label for row in now if row.is_sure]
            if has_footage and FOOTAGE not in sure:
                sure.append(Label(IGNORE))
            return self._classes.truth(sure, [row.label for row in now if not row.is_sure])

        for time_s in self._times_s:
            yield truth(tuple(np.flatnonzero((starts_s <= time_s) & (time_s < ends_s)).tolist()))


def evaluate_recordings(recordings: Sequence[RecordingScorer], classes: Classes) -> Report:
    each = [(recording, recording.samples(unit)) for unit, recording in enumerate(recordings)]
    samples = [sample for _, its_samples in each for sample in its_samples]
    outcomes = [
        outcome
        for recording, its_samples in each
        for outcome in sorted(recording.outcomes(its_samples), key=lambda one: one.start_s)
    ]
    hours = sum(recording.judged_s(its_samples) for recording, its_samples in each) / 3600
    has_lying = any(recording.may_show_lying for recording in recordings)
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
        interactions=interaction_metrics(samples, classes.names),
        posture=posture_metrics(samples),
        episodes=episode_metrics(outcomes, hours),
        activities=activity_metrics([recording.record(has_lying) for recording in recordings]),
    )


def _has_somebody(truth: GroundTruth) -> bool:
    return bool(truth.postures or truth.present.any())
