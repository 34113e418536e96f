"""Matches the episodes that were found to those that were labelled."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hoi_perception.learning.evaluation.metrics import Tally, ratio
from hoi_perception.learning.evaluation.report import EpisodeFigures, EpisodeOutcome, Verdict
from hoi_perception.learning.evaluation.samples import class_figures

SAME_EPISODE_IOU = 0.25


@dataclass(frozen=True, slots=True, order=True)
class Span:
    start_s: float
    end_s: float
    announced_s: float = np.nan
    """When a robot would have heard of it, which is later than its start."""

    def iou(self, other: "Span") -> float:
        shared_s = min(self.end_s, other.end_s) - max(self.start_s, other.start_s)
        return shared_s / (max(self.end_s, other.end_s) - min(self.start_s, other.start_s))


def joined(spans: Iterable[Span]) -> list[Span]:
    """Labels name no person, so spans that touch or overlap are one "somebody does this"."""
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
    """One class in one recording. Pairs are one to one, so a broken episode has a rest."""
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
    file: str, name: str, span: Span, verdict: Verdict, delay_s: float = np.nan
) -> EpisodeOutcome:
    return EpisodeOutcome(
        file=file,
        name=name,
        start_s=span.start_s,
        end_s=span.end_s,
        outcome=verdict,
        onset_delay_s=delay_s,
    )


def episode_figures(every: list[EpisodeOutcome], hours: float) -> EpisodeFigures:
    judged = [each for each in every if each.outcome != "not judged"]
    delays_s = [each.onset_delay_s for each in judged if each.outcome == "found"]
    return EpisodeFigures(
        **dict(class_figures(_tally(judged))),
        hours=round(hours, 6),
        false_per_hour=ratio(sum(each.outcome == "false" for each in judged), hours),
        onset_delay_s=float(np.median(delays_s)) if delays_s else np.nan,
        classes={
            name: class_figures(_tally(each for each in judged if each.name == name))
            for name in sorted({each.name for each in judged})
        },
        outcomes=every,
    )


def _tally(judged: Iterable[EpisodeOutcome]) -> Tally:
    counts = Counter(each.outcome for each in judged)
    found = counts["found"]
    return Tally(found + counts["missed"], found + counts["mistimed"] + counts["false"], found)
