import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from hoi_perception.classes import parse_label
from hoi_perception.learning.evaluation.classes import Classes
from hoi_perception.learning.evaluation.confusion import plot_confusion
from hoi_perception.learning.evaluation.recordings import RecordingScorer, Span, evaluate_recordings
from hoi_perception.learning.evaluation.text import as_text
from hoi_perception.learning.labels.files import Interval
from hoi_perception.records import Interactions
from hoi_perception.util.errors import UserError
from scored_people import OFFERED, person

IDLE_MINUTE = [[person()]] * 60


def scored(labels, frames=IDLE_MINUTE, episodes=()):
    """One frame a second. Labels are (text, start_s, end_s); episodes have `announced_s` too."""
    intervals = [Interval(Path("a"), parse_label(text), *span, "line 2") for text, *span in labels]
    classes = Classes(list(OFFERED.values()), [each.label for each in intervals])
    scorer = RecordingScorer("a", intervals, classes)
    for time_s, people in enumerate(frames):
        scorer.add_frame(Interactions(time_s, (640, 480), 0.5, tuple(people)))
    for key, *span in episodes:
        scorer.add_episode(OFFERED[key].verb, OFFERED[key].objects[-1], Span(*span))
    scorer.check_labels()
    return evaluate_recordings([scorer], classes)


def outcomes(report):
    return [(each.start_s, each.outcome) for each in report.episodes.outcomes]


def test_episodes_in_a_worked_case():
    report = scored(
        [("calling", 0, 10), ("calling", 20, 30), ("drinking", 40, 44)],
        episodes=[
            ("calling", 1, 11, 2),
            ("calling", 20, 25, 21),
            ("calling", 27, 30, 28),  # The rest of a broken episode.
            ("drinking", 43.5, 50, 44),  # Too little overlap.
            ("drinking", 52, 55, 53),
        ],
    )
    metrics = report.episodes
    assert outcomes(report) == [
        *(
            (0, "found"),
            (20, "found"),
            (27, "mistimed"),
            (40, "missed"),
            (43.5, "mistimed"),
            (52, "false"),
        )
    ]
    assert (metrics.precision, metrics.recall, metrics.f1) == (0.4, 0.6667, 0.5)
    assert (metrics.false_per_hour, metrics.onset_delay_s) == (60, 1.5)
    assert (metrics.classes["calling"].f1, metrics.classes["drinking"].f1) == (0.8, 0)


def test_overlapping_rows_and_two_people_at_once_are_one_episode():
    report = scored(
        [("calling", 0, 10), ("calling", 5, 20), ("calling", 20, 30)],
        episodes=[("calling", 0, 12, 1), ("calling", 6, 30, 7)],
    )
    assert (outcomes(report), report.episodes.onset_delay_s) == ([(0, "found")], 1)


def test_episodes_are_judged_only_where_the_labels_say_something():
    report = scored(
        [("calling", 0, 5), ("none", 0, 20), ("ignore", 30, 60)],
        episodes=[("drinking", 10, 15, 11), ("drinking", 22, 28, 23), ("calling", 40, 50, 41)],
    )
    assert outcomes(report) == [
        *((0, "missed"), (10, "false"), (22, "not judged"), (40, "not judged"))
    ]
    assert report.episodes.false_per_hour == 120
    assert (report.coverage.frames_read, report.coverage.frames_scored) == (60, 30)


def test_frames_with_overlapping_labels_and_several_people():
    report = scored(
        [("calling", 0, 3), ("drinking", 1, 2), ("sitting", 0, 3), ("standing", 1, 2)],
        [
            [person("standing", size=50, calling=0.9), person("sitting")],
            [person("standing", calling=0.7), person(size=50, drinking=0.9)],
            [],
            [],  # An empty room is no miss.
        ],
    )
    assert report.interactions.accuracy.value == 0.75
    assert [each.recall for each in report.interactions.classes.values()] == [0.6667, 1]
    assert (report.posture.samples, report.posture.accuracy.value) == (3, 0.6667)
    assert report.coverage.people_missed == 1


def test_a_label_beyond_the_end_is_named(caplog):
    with pytest.raises(UserError, match=r"line 2: a is only 60.0 s long, but this starts at 3900"):
        scored([("calling", 3900, 4200)])
    report = scored([("calling", 50, 600)], episodes=[("calling", 50, 59, 51)])
    assert "ends at 600 s" in caplog.text
    assert report.episodes.f1 == 1


def test_undefined_metrics_are_dashes_and_nulls():
    report = scored([("none", 0, 60)])
    assert "F1 -, false episodes an hour 0.0, median onset delay -" in as_text(report)
    document = json.loads(report.model_dump_json())
    assert document["interactions"]["accuracy"] == {"value": 1, "low": None, "high": None}


def test_the_image_is_blue_where_right_and_red_where_wrong(tmp_path):
    def redness(report):
        plot_confusion(report, tmp_path / "confusion.png")
        pixels = np.array(PIL.Image.open(tmp_path / "confusion.png"), int)
        return (pixels[..., 0] - pixels[..., 2]).sum()

    assert redness(scored([("none", 0, 60)])) < 0 < redness(scored([("calling", 0, 60)]))
