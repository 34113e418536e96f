import numpy as np
import pytest

from hoi_perception.classes import parse_label
from hoi_perception.learning.evaluation.classes import Classes
from hoi_perception.learning.evaluation.photos import photo_sample
from hoi_perception.learning.evaluation.samples import interaction_metrics, posture_metrics
from hoi_perception.learning.labels.files import labelled_person
from scored_people import OFFERED, person


def scored(*rows):
    """Each row is a photo's labels, joined by +, and the person who was found."""
    labels = [[parse_label(text) for text in texts.split("+")] for texts, _ in rows]
    classes = Classes(list(OFFERED.values()), [label for each in labels for label in each])
    samples = [photo_sample(classes, labels[i], row[1], i) for i, row in enumerate(rows)]
    return interaction_metrics(samples, classes.names), posture_metrics(samples)


def test_the_labelled_person_overlaps_the_box_by_half():
    people = np.array([[0, 0, 10, 5.0], [0, 0, 10, 8], [50, 0, 90, 90]])
    assert labelled_person(people, np.array([0, 0, 10, 10])) == 1
    assert labelled_person(people, np.array([0, 0, 10, 16])) == 1
    assert labelled_person(people, np.array([0, 0, 10, 17])) is None
    assert labelled_person(people, None) == 2
    assert labelled_person(np.array([]), None) is None


def test_a_worked_case():
    metrics, _ = scored(
        ("phoning", person(calling=0.95)),
        ("phoning", person(calling=0.85, drinking=0.88)),  # Only the top class counts.
        ("phoning", None),
        ("drinking", person(drinking=0.82)),
        ("smoking", person(calling=0.91)),
        ("smoking", person(calling=0.2)),
    )
    calling, drinking = metrics.classes["calling"], metrics.classes["drinking"]
    assert (calling.precision, calling.recall, calling.f1) == (0.5, 0.3333, 0.4)
    assert calling.ap.value == pytest.approx((1 + 2 / 3 + 0) / 3, abs=1e-4)
    assert (drinking.precision, drinking.recall, drinking.ap.value) == (0.5, 1, 0.5)
    assert metrics.mean_ap.value == pytest.approx((5 / 9 + 1 / 2) / 2, abs=1e-4)
    assert metrics.macro_f1.value == pytest.approx((2 / 5 + 2 / 3) / 2, abs=1e-4)
    assert metrics.accuracy.low < metrics.accuracy.value == 0.5 < metrics.accuracy.high
    assert metrics.confusion.model_dump() == {
        "labelled": ["calling", "drinking", "none"],
        "reported": ["calling", "drinking", "none", "person missed"],
        "counts": [[1, 1, 0, 1], [0, 1, 0, 0], [1, 0, 1, 0]],
    }
    bins = [(each.low, each.count, each.mean_score, each.right) for each in metrics.calibration]
    assert bins == [(0.8, 2, 0.85, 0.5), (0.9, 2, 0.93, 0.5)]


def test_a_class_that_no_label_uses_is_wrong_only_under_none():
    metrics, _ = scored(
        ("drinking", person(cup=0.9, drinking=0.85)),
        ("pouring_liquid", person(cup=0.9)),
        ("none", person(cup=0.9)),
    )
    assert metrics.confusion.reported == ["holding bottle/cup", "drinking", "none"]
    assert metrics.confusion.counts == [[0, 0, 1], [1, 0, 1]]
    assert metrics.classes["holding bottle/cup"].reported == 1


def test_a_label_names_a_kind_of_object_or_all_kinds():
    rows = [("holding cup", person(cup=0.9)), ("texting_message", person(cup=0.9))]
    assert scored(*rows)[0].accuracy.value == 0.5
    coarse, _ = scored(*rows, ("holding", person(phone=0.9)))
    assert (list(coarse.classes), coarse.accuracy.value) == (["holding"], 1)


def test_a_posture_is_wrong_when_it_is_null_or_the_person_is_missed():
    interactions, posture = scored(
        ("sitting+calling", person("sitting", calling=0.9)),
        ("sitting", person("standing", calling=0.9)),
        ("sitting", person(None)),
        ("standing", None),
    )
    assert (interactions.samples, posture.accuracy.value) == (1, 0.25)
    assert posture.confusion.reported[3:] == ["lying", "unknown", "person missed"]
    assert posture.confusion.counts == [[1, 1, 0, 0, 1, 0], [0, 0, 0, 0, 0, 1]]
    assert (posture.classes["sitting"].precision, posture.classes["sitting"].recall) == (1, 0.3333)


def test_a_misspelt_label_gets_a_suggestion(caplog):
    classes = Classes(list(OFFERED.values()), map(parse_label, ["drinkng", "falling", "sitting"]))
    assert classes.other_labels == ["drinkng", "falling"]
    assert caplog.messages == ["the model has no class 'drinkng'; did you mean drinking?"]
