from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from drawn_people import body, scene
from hoi_perception.classes import Label
from hoi_perception.learning.labels.files import FOOTAGE, Interval
from hoi_perception.learning.training import clips

NONE, HOLDING, DRINKING = range(3)


def targets(rows, scores):
    """One frame a second, with the first model's scores for holding and drinking."""
    frames = [replace(scene(body()), time_s=float(second)) for second in range(len(scores))]
    intervals = [Interval(Path("a.mp4"), label, *times, "", sure) for label, *times, sure in rows]
    samples = clips.ClipSamples([clips.Clip(intervals, frames)])
    scores = np.column_stack([1 - np.sum(scores, axis=1), scores])
    return samples.targets(lambda label: DRINKING * (label.verb == "drinking"), scores)


def test_the_likelier_half_of_an_interval_shows_its_class_and_its_edges_are_left_out():
    rows = (FOOTAGE, 0, 7, True), (Label("drinking"), 2, 5, True)
    scores = [(0, 0), (0, 0), (0.4, 0.1), (0, 0.5), (0, 0.3), (0, 0), (0, 0), (0, 0), (0, 0)]
    found, weights = targets(rows, scores)
    assert found.tolist() == [NONE, NONE, HOLDING, DRINKING, DRINKING, *[NONE] * 4]
    assert np.flatnonzero(weights).tolist() == [0, 2, 3, 4, 7]
    assert weights[3:5].sum() == pytest.approx(clips.INTERVAL_WEIGHT)


def test_unsure_rows_and_classes_that_no_label_names_are_not_learnt_as_idle():
    rows = (FOOTAGE, 0, 5, True), (Label("drinking"), 0, 1, False)
    _, weights = targets(rows, [(0, 0.9), (0, 0.9), (0, 0), (0, 0), (0.5, 0), (0, 0)])
    assert np.flatnonzero(weights).tolist() == [3, 5]
