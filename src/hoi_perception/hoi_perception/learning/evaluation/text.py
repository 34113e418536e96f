"""A report as tables for a terminal."""

import math
import textwrap
from collections.abc import Iterator, Mapping

from hoi_perception.learning.evaluation.report import (
    ClassFigures,
    EpisodeFigures,
    Estimate,
    InteractionFigures,
    Report,
)
from hoi_perception.util.terminal import table

LISTED_EPISODES = 20
_CLASS_HEADINGS = ["class", "labelled", "reported", "precision", "recall", "F1"]


def as_text(report: Report) -> str:
    parts = list(_coverage(report))
    samples = "frames" if report.kind == "recordings" else "people"
    if report.interactions:
        parts += _interactions(report.interactions, samples)
    if posture := report.posture:
        parts.append(
            f"Posture, {posture.samples} {samples}: accuracy {with_interval(posture.accuracy)}"
        )
        parts.append(table(_CLASS_HEADINGS, _class_rows(posture.classes)))
    if report.episodes:
        parts += _episodes(report.episodes)
    return "\n\n".join(parts)


def percent(share: float) -> str:
    return _number(100 * share)


def _number(value: float, digits: int = 1, unit: str = "") -> str:
    return "-" if math.isnan(value) else f"{value:.{digits}f}{unit}"


def with_interval(estimate: Estimate) -> str:
    if math.isnan(estimate.low):
        return percent(estimate.value)
    return f"{percent(estimate.value)} ({percent(estimate.low)} to {percent(estimate.high)})"


def _coverage(report: Report) -> Iterator[str]:
    counts = report.coverage
    what = "Photos" if report.kind == "photos" else f"Recordings: {counts.files}. Frames"
    yield (
        f"{what}: {counts.frames_read} read, {counts.frames_scored} scored,"
        f" {counts.frames_unreadable} unreadable. Labelled person missed: {counts.people_missed}."
        "\nFigures are percent, with 95% intervals in brackets."
    )
    if counts.other_labels:
        yield textwrap.fill(f"Not classes of this model: {', '.join(counts.other_labels)}.", 100)


def _class_rows(classes: Mapping[str, ClassFigures]) -> list[list[object]]:
    return [
        [name, each.labelled, each.reported, *map(percent, (each.precision, each.recall, each.f1))]
        for name, each in classes.items()
    ]


def _interactions(figures: InteractionFigures, samples: str) -> Iterator[str]:
    yield (
        f"Interactions, {figures.samples} {samples}: accuracy {with_interval(figures.accuracy)},\n"
        f"mean AP {with_interval(figures.mean_ap)}, macro F1 {with_interval(figures.macro_f1)}"
    )
    if figures.classes:
        rows = zip(_class_rows(figures.classes), figures.classes.values(), strict=True)
        yield table(
            [*_CLASS_HEADINGS, "AP"], [[*row, with_interval(each.ap)] for row, each in rows]
        )
    if figures.calibration:
        yield table(
            ["score", "reported", "mean score", "right"],
            [
                [f"{b.low:.1f} to {b.high:.1f}", b.count, percent(b.mean_score), percent(b.right)]
                for b in figures.calibration
            ],
        )


def _episodes(figures: EpisodeFigures) -> Iterator[str]:
    yield (
        f"Episodes, {60 * figures.hours:.1f} minutes: F1 {percent(figures.f1)},"
        f" false episodes an hour {_number(figures.false_per_hour)},"
        f" median onset delay {_number(figures.onset_delay_s, 2, ' s')}"
    )
    if figures.classes:
        yield table(_CLASS_HEADINGS, _class_rows(figures.classes))
    rows = [
        [each.file, each.name, each.outcome, f"{each.start_s:.1f}", f"{each.end_s:.1f}"]
        for each in figures.outcomes
        if each.outcome != "found"
    ]
    if rows:
        yield table(["file", "class", "outcome", "start_s", "end_s"], rows[:LISTED_EPISODES], 3)
    if len(rows) > LISTED_EPISODES:
        yield f"The JSON lists {len(rows) - LISTED_EPISODES} more."
    if any(each.outcome == "not judged" for each in figures.outcomes):
        yield "Not judged: under `ignore`, or of a class that no label uses and not under `none`."
