"""The shipped classifier on features from clips that it was not fitted on. Needs no footage."""

from collections import Counter

import pytest

import record_features
from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.records import View
from hoi_mapping.settings.fusion import FusionSettings
from hoi_perception.settings import ClassifierSettings
from hoi_perception.stages.classification.classifier import create_classifier
from hoi_perception.stages.classification.logistic.model import load_model
from hoi_perception.stages.features.stage import FeatureStage

EXPECTED = {
    "subject1_adl10": ({("reading", "book")}, "walking"),
    "subject3_adl07": (set(), None),  # Exercising, which is none of the postures.
    "subject3_adl15": ({("reading", "book")}, "sitting"),
    "subject3_adl20": ({("calling", "cell phone")}, "sitting"),
}


@pytest.mark.parametrize("clip", record_features.CLIPS)
def test_each_recording_gives_its_episode_and_posture(clip):
    features, classifier = FeatureStage(), create_classifier(ClassifierSettings())
    fusion, episodes, postures = Fusion(FusionSettings()), [], Counter()
    for bodies in record_features.read(clip):
        result = classifier.process(features.process(bodies), None)
        postures.update(person.posture for person in result.people if person.posture)
        fusion.observe(View("camera", result))
        episodes += fusion.step()[1]
    episodes += fusion.finish()
    ended = {(each.verb, each.object) for each in episodes if each.end_s is not None}
    expected, posture = EXPECTED[clip]
    also_true = {("holding", "book")} if ("reading", "book") in expected else set()
    assert ended - also_true == expected
    assert posture in (None, postures.most_common(1)[0][0])


def test_the_recordings_are_of_the_models_appearance_network():
    recorded = {bodies.extractor for bodies in record_features.read(record_features.CLIPS[0])}
    assert recorded == {load_model(None).extractor}, "remake them with tools/record_features.py"
