import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from hoi_perception.learning.evaluation.metrics import (
    Counts,
    Ranking,
    average_precision,
    bootstrap,
    ratio,
)


@pytest.mark.parametrize(
    ("truth", "scores", "expected"),
    [
        ([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.1], (1 + 2 / 3) / 2),
        ([1, 0, 0, 0], [0.5, 0.5, 0.5, 0.5], 1 / 4),
        ([1, 1, 0], [0.9, np.nan, 0.1], 1 / 2),
        ([1, 0], [np.nan, np.nan], 0),
        ([0, 0], [0.9, 0.1], np.nan),
    ],
)
def test_average_precision(truth, scores, expected):
    result = average_precision(np.array(truth, bool), np.array(scores))
    assert result == pytest.approx(expected, nan_ok=True)


def test_average_precision_agrees_with_scikit_learn_with_ties_and_weights():
    random = np.random.default_rng(1)
    truth, weights = random.random(300) < 0.3, random.integers(0, 4, 300).astype(float)
    scores = (random.random(300) + 0.3 * truth).round(1)
    expected = average_precision_score(truth, scores, sample_weight=weights)
    assert Ranking(truth, scores).average_precision(weights) == pytest.approx(expected)


def test_precision_recall_and_f1():
    tally, silent = Counts(labelled=4, reported=2, right=1), Counts(4, 0, 0)
    assert (tally.precision, tally.recall, tally.f1) == (1 / 2, 1 / 4, 1 / 3)
    assert np.isnan(silent.precision)
    assert silent.f1 == 0


def interval_of_mean(values, units):
    return bootstrap(lambda weights: [ratio(weights @ values, weights.sum())], units)[0]


def test_an_interval_is_as_wide_as_theory_says():
    interval = interval_of_mean(np.arange(400) % 2, np.arange(400))
    assert interval == pytest.approx([0.5 - 0.049, 0.5 + 0.049], abs=0.006)


def test_more_frames_of_the_same_recordings_do_not_narrow_an_interval():
    values, units = np.arange(10) % 2, np.arange(10)
    repeated = interval_of_mean(values.repeat(50), units.repeat(50))
    assert repeated == pytest.approx(interval_of_mean(values, units))
    assert np.isnan(interval_of_mean(values, units // 5)).all()
