"""Metrics over samples. A sample is a frame of a recording, or a labelled person in a photo."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from hoi_perception.classes import NOTHING, POSTURES
from hoi_perception.learning.evaluation.classes import GroundTruth, Prediction
from hoi_perception.learning.evaluation.metrics import (
    Counts,
    Ranking,
    bootstrap,
    mean_of_defined,
    ratio,
)
from hoi_perception.learning.evaluation.report import (
    CalibrationBin,
    ClassMetrics,
    Confusion,
    Estimate,
    InteractionMetrics,
    PostureMetrics,
    RankedClassMetrics,
)
from hoi_perception.util.arrays import Bools, Floats

MISSED = "person missed"
UNKNOWN_POSTURE = "unknown"
CALIBRATION_BINS = 10


@dataclass(frozen=True, slots=True)
class Sample:
    truth: GroundTruth
    prediction: Prediction
    is_missed: bool
    """The labels say that somebody is there, and the model found nobody."""
    unit: int
    """Which photo or recording it comes from."""

    @property
    def is_scored(self) -> bool:
        return bool(self.truth.postures or self.truth.judged.any())


def interaction_metrics(
    samples: Sequence[Sample], names: Sequence[str]
) -> InteractionMetrics | None:
    samples = [sample for sample in samples if sample.truth.judged.any()]
    if not samples:
        return None
    present = np.array([sample.truth.present for sample in samples])
    scores = np.array([sample.prediction.scores for sample in samples])
    reported = np.zeros_like(present)
    for row, sample in zip(reported, samples, strict=True):
        row[_judged_reports(sample)] = True
    pairs = [_labelled_and_predicted(sample, names) for sample in samples]
    is_right = np.array([labelled == predicted for labelled, predicted in pairs])
    shown = np.flatnonzero((present | reported).any(axis=0)).tolist()
    rankings = [Ranking(present[:, index], scores[:, index]) for index in shown]
    marks = np.stack([present, reported, present & reported]).transpose(2, 0, 1)[shown] * 1.0

    def measure(weights: Floats) -> list[float]:
        aps = [ranking.average_precision(weights) for ranking in rankings]
        tallies = (Counts(*counts) for counts in marks @ weights)
        macro_f1 = mean_of_defined([tally.f1 for tally in tallies if tally.labelled])
        return [ratio(weights @ is_right, weights.sum()), mean_of_defined(aps), macro_f1, *aps]

    intervals = bootstrap(measure, np.array([sample.unit for sample in samples]))
    accuracy, mean_ap, macro_f1, *aps = map(_estimate, measure(np.ones(len(samples))), intervals)
    return InteractionMetrics(
        samples=len(samples),
        accuracy=accuracy,
        mean_ap=mean_ap,
        macro_f1=macro_f1,
        classes={
            names[index]: RankedClassMetrics(**dict(class_metrics(Counts(*counts))), ap=ap)
            for index, counts, ap in zip(shown, marks.sum(axis=2), aps, strict=True)
        },
        confusion=_confusion(pairs, [*(names[index] for index in shown), NOTHING]),
        calibration=_calibration(scores[reported], present[reported]),
    )


def posture_metrics(samples: Sequence[Sample]) -> PostureMetrics | None:
    samples = [sample for sample in samples if sample.truth.postures]
    if not samples:
        return None
    pairs = [
        _pair(s.truth.postures, MISSED if s.is_missed else s.prediction.posture or UNKNOWN_POSTURE)
        for s in samples
    ]
    is_right = np.array([labelled == predicted for labelled, predicted in pairs])
    units = np.array([sample.unit for sample in samples])
    (interval,) = bootstrap(lambda weights: [ratio(weights @ is_right, weights.sum())], units)
    labelled, predicted = (Counter(side) for side in zip(*pairs, strict=True))
    return PostureMetrics(
        samples=len(samples),
        accuracy=_estimate(is_right.mean(), interval),
        classes={
            name: class_metrics(Counts(labelled[name], predicted[name], pairs.count((name, name))))
            for name in POSTURES
            if labelled[name] or predicted[name]
        },
        confusion=_confusion(pairs, list(POSTURES)),
    )


def class_metrics(tally: Counts) -> ClassMetrics:
    return ClassMetrics(
        labelled=int(tally.labelled),
        reported=int(tally.reported),
        precision=tally.precision,
        recall=tally.recall,
        f1=tally.f1,
    )


def _judged_reports(sample: Sample) -> list[int]:
    return [index for index in sample.prediction.reported if sample.truth.judged[index]]


def _labelled_and_predicted(sample: Sample, names: Sequence[str]) -> tuple[str, str]:
    labelled = list(compress(names, sample.truth.present)) or [NOTHING]
    predicted = next((names[index] for index in _judged_reports(sample)), NOTHING)
    return _pair(labelled, MISSED if sample.is_missed else predicted)


def _pair(labelled: Sequence[str], predicted: str) -> tuple[str, str]:
    """Where labels overlap, any one of them is a right answer."""
    return predicted if predicted in labelled else labelled[0], predicted


def _estimate(value: float, interval: Floats) -> Estimate:
    return Estimate(value=value, low=interval[0], high=interval[1])


def _confusion(pairs: Sequence[tuple[str, str]], names: Sequence[str]) -> Confusion:
    counts = Counter(pairs)
    rows = [name for name in names if any(labelled == name for labelled, _ in counts)]
    columns = [*names, *sorted({predicted for _, predicted in counts} - set(names), reverse=True)]
    table = [[counts[row, column] for column in columns] for row in rows]
    return Confusion(labelled=rows, reported=columns, counts=table)


def _calibration(scores: Floats, is_right: Bools) -> list[CalibrationBin]:
    bins = np.minimum((scores * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return [
        CalibrationBin(
            low=index / CALIBRATION_BINS,
            high=(index + 1) / CALIBRATION_BINS,
            count=int(np.count_nonzero(bins == index)),
            mean_score=scores[bins == index].mean(),
            right=is_right[bins == index].mean(),
        )
        for index in np.unique(bins).tolist()
    ]
