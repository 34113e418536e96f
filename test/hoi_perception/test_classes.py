import pytest

from hoi_perception.classes import VERBS, Label, objects_for, parse_label
from hoi_perception.stages.classification.logistic.model import load_model


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("phoning", Label("calling")),
        ("texting_message", Label("holding", "cell phone")),
        ("using_a_computer", Label("working")),
        (" Drinking from a  bottle.", Label("drinking", "bottle")),
        ("calling on the phone", Label("calling", "cell phone")),
        ("Idle", Label("none")),
        ("walking_the_dog", Label("walking the dog")),
        ("writing_on_a_book", Label("writing")),
        ("eating a banana", Label("eating a banana")),
        ("holding hands", Label("holding hands")),
        ("Лёжа", Label("лёжа")),
    ],
)
def test_parse_label(text, label):
    assert parse_label(text) == label


@pytest.mark.parametrize(
    ("text", "verb", "objects", "expected"),
    [
        ("drinking", "drinking", ("bottle", "cup"), True),
        ("drinking cup", "drinking", ("bottle", "cup"), True),
        ("holding cup", "holding", ("book",), False),
        ("holding cup", "drinking", ("cup",), False),
        ("cutting scissors", "Cutting", ("scissors",), True),
        ("lying down", "lying_down", (), True),
    ],
)
def test_which_class_a_label_names(text, verb, objects, expected):
    assert parse_label(text).names(verb, objects) == expected


def test_the_shipped_model_has_the_classes_of_the_table():
    listed = {(verb, names) for verb in VERBS for names in objects_for(verb)}
    assert {(each.verb, each.objects) for each in load_model(None).classes} == listed
