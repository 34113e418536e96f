"""An evaluation's result, laid out as its JSON is. Shares are from 0 to 1; undefined is null."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

Number = Annotated[float, AfterValidator(lambda value: round(value, 4))]
"""NaN where undefined."""
Outcome = Literal["found", "missed", "mistimed", "false", "not judged"]
"""A mistimed episode overlaps a label of its class but has no pair. A false one overlaps none."""


class Estimate(BaseModel):
    """With its 95% bootstrap interval."""

    value: Number
    low: Number
    high: Number


class ClassMetrics(BaseModel):
    labelled: int
    reported: int
    precision: Number
    recall: Number
    f1: Number


class RankedClassMetrics(ClassMetrics):
    ap: Estimate


class Confusion(BaseModel):
    labelled: list[str]
    reported: list[str]
    counts: list[list[int]]
    """A row for each of `labelled`, a column for each of `reported`."""


class CalibrationBin(BaseModel):
    low: Number
    high: Number
    count: int
    mean_score: Number
    right: Number


class InteractionMetrics(BaseModel):
    samples: int
    accuracy: Estimate
    mean_ap: Estimate
    macro_f1: Estimate
    classes: dict[str, RankedClassMetrics]
    confusion: Confusion
    calibration: list[CalibrationBin]


class PostureMetrics(BaseModel):
    samples: int
    accuracy: Estimate
    classes: dict[str, ClassMetrics]
    confusion: Confusion


class EpisodeOutcome(BaseModel):
    file: str
    name: str
    start_s: Number
    end_s: Number
    outcome: Outcome
    onset_delay_s: Number = float("nan")


class EpisodeMetrics(ClassMetrics):
    hours: float
    false_per_hour: Number
    onset_delay_s: Number
    """The median time from a label's start until its episode was announced."""
    classes: dict[str, ClassMetrics]
    outcomes: list[EpisodeOutcome]


class ActivityRow(BaseModel):
    labelled: int
    found: int
    covered: Number
    ap: Number
    false: int


class ActivityMetrics(BaseModel):
    """The intervals are over subjects, or over recordings if the labels name none."""

    found: Estimate
    covered: Estimate
    mean_ap: Estimate
    false_per_hour: Estimate
    classes: dict[str, ActivityRow]


class Coverage(BaseModel):
    """Photos count as frames."""

    files: int
    frames_read: int
    frames_unreadable: int
    frames_scored: int
    people_missed: int
    """Samples that are labelled with a person, in which that person was not found."""
    other_labels: list[str]
    """Labels for which the model has no class."""


class Report(BaseModel):
    kind: Literal["photos", "recordings"]
    coverage: Coverage
    interactions: InteractionMetrics | None
    posture: PostureMetrics | None
    episodes: EpisodeMetrics | None = None
    activities: ActivityMetrics | None = None
