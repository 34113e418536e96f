import pytest

from drawn_people import body, scene, thing
from hoi_perception.settings import ClassifierSettings
from hoi_perception.stages.classification.classifier import create_classifier
from hoi_perception.stages.features.stage import FeatureStage
from hoi_perception.util.errors import UserError


def caller(**settings):
    person = body(left_hand_m=(0.1, -0.6))
    seen = scene(person, objects=[thing("cell phone", person.hands_px[0], score=0.99)])
    classifier = create_classifier(ClassifierSettings(**settings))
    return classifier.process(FeatureStage().process(seen), None).people[0]


def test_only_the_chosen_classes_are_scored():
    person = caller(classes=["Drinking", "holding a cup"])
    assert [each.verb for each in person.candidates] == ["holding", "drinking"]
    assert person.interactions == ()


def test_a_class_is_reported_from_its_own_threshold():
    (call,) = caller().interactions
    assert caller(thresholds={"calling": call.score - 0.001}).interactions[0].verb == "calling"
    assert caller(thresholds={"calling": call.score + 0.001}).interactions == ()


@pytest.mark.parametrize("settings", [{"classes": ["caling"]}, {"thresholds": {"caling": 0.5}}])
def test_a_misspelt_class_is_refused(settings):
    with pytest.raises(UserError, match="calling"):
        caller(**settings)
