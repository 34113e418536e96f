import numpy as np
import pytest

from hoi_perception.learning.evaluation.activities import (
    ClassRecord,
    Record,
    TimeRange,
    activity_metrics,
    posture_runs,
)

TIMES_S = np.arange(0.5, 60)
BOTH_ALL_ALONG = {1: TimeRange(0, 60), 2: TimeRange(0, 60)}


def measured(sure, episodes, unsure=(), scores=0 * TIMES_S):
    calls = ClassRecord(
        scores, *([TimeRange(*s) for s in each] for each in (sure, unsure, episodes))
    )
    record = Record("a", TIMES_S, [TimeRange(0, 60)], {"calling": calls}, BOTH_ALL_ALONG)
    return activity_metrics([record])


def test_found_covered_and_false_in_a_worked_case():
    metrics = measured(
        sure=[(0, 10), (20, 30)],
        unsure=[(40, 45)],
        episodes=[(5, 12), (31.5, 33), (41, 42), (50, 55)],
    )
    row = metrics.classes["calling"]
    assert (row.labelled, row.found, row.covered, row.false) == (2, 1, 0.25, 1)
    assert metrics.false_per_hour.value == 60


def test_ap_leaves_out_the_edges_and_unsure_time():
    scores = ((TIMES_S < 11) | ((TIMES_S > 39) & (TIMES_S < 46))) * 1.0
    assert measured([(0, 10)], [], [(40, 45)], scores).mean_ap.value == 1
    assert measured([(0, 10)], [], [], scores).mean_ap.value == pytest.approx(10 / 17, abs=1e-4)


def test_a_label_that_names_a_person_is_not_found_by_another():
    sure = [(0, 20, "host"), (30, 35, "guest"), (50, 55, "guest")]
    row = measured(sure, [(0, 20, 1), (30, 35, 1), (50, 55, 2)]).classes["calling"]
    assert (row.found, row.false) == (2, 1)


def test_a_posture_must_last_a_second():
    assert posture_runs([1, 1.5, 2.2, 9, 9.5]) == [TimeRange(1, 2.2)]
