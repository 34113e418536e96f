"""A report as tables for a terminal."""

import math
import textwrap
from collections.abc import Iterator, Mapping

from hoi_perception.learning.evaluation.report import (
    ActivityMetrics,
    ClassMetrics,
    EpisodeMetrics,
    Estimate,
    InteractionMetrics,
    Report,
)
from hoi_perception.util.terminal import table

LISTED_EPISODES = 20
_CLASS_HEADINGS = ["class", "labelled", "reported", "precision", "recall", "F1"]


def as_text(report: Report) -> str:
    parts = list(_coverage(report))
    samples = "frames" if report.kind == "recordings" else "people"
    if report.activities and report.activities.classes:
        parts += activity_tables(report.activities)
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


def _class_rows(classes: Mapping[str, ClassMetrics]) -> list[list[object]]:
    return [
        [name, each.labelled, each.reported, *map(percent, (each.precision, each.recall, each.f1))]
        for name, each in classes.items()
    ]


def activity_tables(metrics: ActivityMetrics) -> Iterator[str]:
    false = metrics.false_per_hour
    spread = "" if math.isnan(false.low) else f" ({false.low:.0f} to {false.high:.0f})"
    yield (
        f"Activities: found {with_interval(metrics.found)},"
        f" covered {with_interval(metrics.covered)},\nmean AP {with_interval(metrics.mean_ap)},"
        f" false episodes an hour {_number(false.value, 0)}{spread}"
    )
    yield table(
        ["class", "labelled", "found", "covered", "AP", "false"],
        [
            [name, row.labelled, row.found, percent(row.covered), percent(row.ap), row.false]
            for name, row in metrics.classes.items()
        ],
    )


def _interactions(metrics: InteractionMetrics, samples: str) -> Iterator[str]:
    yield (
        f"Interactions, {metrics.samples} {samples}: accuracy {with_interval(metrics.accuracy)},\n"
        f"mean AP {with_interval(metrics.mean_ap)}, macro F1 {with_interval(metrics.macro_f1)}"
    )
    if metrics.classes:
        rows = zip(_class_rows(metrics.classes), metrics.classes.values(), strict=True)
        yield table(
            [*_CLASS_HEADINGS, "AP"], [[*row, with_interval(each.ap)] for row, each in rows]
        )
    if metrics.calibration:
        yield table(
            ["score", "reported", "mean score", "right"],
            [
                [f"{b.low:.1f} to {b.high:.1f}", b.count, percent(b.mean_score), percent(b.right)]
                for b in metrics.calibration
            ],
        )


def _episodes(metrics: EpisodeMetrics) -> Iterator[str]:
    yield (
        f"Episodes, {60 * metrics.hours:.1f} minutes: F1 {percent(metrics.f1)},"
        f" false episodes an hour {_number(metrics.false_per_hour)},"
        f" median onset delay {_number(metrics.onset_delay_s, 2, ' s')}"
    )
    if metrics.classes:
        yield table(_CLASS_HEADINGS, _class_rows(metrics.classes))
    rows = [
        [each.file, each.name, each.outcome, f"{each.start_s:.1f}", f"{each.end_s:.1f}"]
        for each in metrics.outcomes
        if each.outcome != "found"
    ]
    if rows:
        yield table(["file", "class", "outcome", "start_s", "end_s"], rows[:LISTED_EPISODES], 3)
    if len(rows) > LISTED_EPISODES:
        yield f"The JSON lists {len(rows) - LISTED_EPISODES} more."
    if any(each.outcome == "not judged" for each in metrics.outcomes):
        yield "Not judged: under `ignore`, or of a class that no label uses and not under `none`."
