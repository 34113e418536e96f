from dataclasses import replace

import numpy as np
import pytest

from drawn_people import body, scene, thing
from hoi_perception.records import Interaction
from hoi_perception.settings import ClassifierSettings
from hoi_perception.stages.classification.classifier import select_reported
from hoi_perception.stages.classification.logistic import classifier as stage
from hoi_perception.stages.classification.logistic.model import load_model, model_file, save_model
from hoi_perception.stages.features.stage import FeatureStage


def calling(phone_depth_m=None):
    caller = body(left_hand_m=(0.1, -0.6))
    phone = thing("cell phone", caller.hands_px[0], score=0.99)
    if phone_depth_m:
        caller = replace(caller, landmarks_camera_m=caller.landmarks_hips_m + np.array([0, 0, 2]))
        phone = replace(phone, centre_camera_m=np.array([0.1, -0.6, phone_depth_m]))
    return FeatureStage().process(scene(caller, objects=[phone]))


def verbs(classifier, features):
    return [each.verb for each in classifier.process(features).people[0].interactions]


def test_the_best_class_needs_the_threshold_and_further_ones_80_percent():
    scores = {"reading": 0.85, "drinking": 0.9, "calling": 0.79}
    candidates = [Interaction(verb, None, score) for verb, score in scores.items()]
    assert [each.verb for each in select_reported(candidates, 0.5)] == ["drinking", "reading"]
    assert select_reported(candidates[2:], 0.5) == (candidates[2],)
    assert select_reported(candidates[2:], 0.8) == ()


def test_geometry_alone_tells_a_call_from_standing_idle():
    person = stage.LogisticClassifier(ClassifierSettings()).process(calling()).people[0]
    (call,) = person.interactions
    assert (call.verb, call.object, person.posture) == ("calling", "cell phone", "standing")
    assert call.object_xyxy is not None
    idle = FeatureStage().process(scene(body()))
    assert verbs(stage.LogisticClassifier(ClassifierSettings()), idle) == []


@pytest.mark.parametrize(("phone_depth_m", "expected"), [(2.05, ["calling"]), (3.5, [])])
def test_depth_refutes_an_object_that_only_overlaps_the_hand(phone_depth_m, expected):
    assert verbs(stage.LogisticClassifier(ClassifierSettings()), calling(phone_depth_m)) == expected


def test_a_changed_model_is_taken_up_and_a_broken_one_is_not(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(stage, "RELOAD_CHECK_S", 0)
    model = load_model(None)
    save_model(model, tmp_path)
    classifier = stage.LogisticClassifier(ClassifierSettings(model=tmp_path))
    model_file(tmp_path).write_text("{")
    assert verbs(classifier, calling()) == ["calling"]
    assert "Keeping the model in use" in caplog.text
    no_heads = model.geometry_only.model_copy(update={"heads": ()})
    save_model(model.model_copy(update={"geometry_only": no_heads}), tmp_path)
    assert verbs(classifier, calling()) == []
