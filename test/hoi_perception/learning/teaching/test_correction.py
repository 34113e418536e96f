"""A built-in class is told that an episode was false, on features recorded from real clips."""

import numpy as np

import record_features
from hoi_perception.classes import Label
from hoi_perception.learning.teaching.correction import correct, undo_corrections
from hoi_perception.stages.classification.logistic.model import load_model
from hoi_perception.stages.classification.logistic.scoring import PersonScorer
from hoi_perception.stages.features.stage import FeatureStage


def people(clip):
    stage = FeatureStage()
    return [p for bodies in record_features.read(clip) if (p := stage.process(bodies).largest)]


def reported(model, verb, seen):
    scored = (PersonScorer(model.with_appearance).score(person) for person in seen)
    return np.mean([verb in [each.verb for each in person.interactions] for person in scored])


def log_odds(model, verb, seen):
    scored = (PersonScorer(model.with_appearance).score(person) for person in seen)
    scores = np.array([c.score for person in scored for c in person.candidates if c.verb == verb])
    return np.log(scores / (1 - scores)).mean()


def test_a_false_episode_is_unlearnt_more_than_others_until_it_is_undone(tmp_path):
    wrong, elsewhere, call = map(people, ("subject3_adl15", "subject1_adl10", "subject3_adl20"))
    half, model, label = len(wrong) // 2, load_model(None), Label("reading", "book")
    correct(label, wrong[:half:3], model.extractor, model, tmp_path)
    corrected = load_model(tmp_path)
    assert reported(corrected, "reading", wrong[:half:3]) == 0
    later = [reported(each, "reading", wrong[half:]) for each in (model, corrected)]
    assert later[1] < later[0] / 2
    later_drop, other_drop = (
        log_odds(model, "reading", seen) - log_odds(corrected, "reading", seen)
        for seen in (wrong[half:], elsewhere)
    )
    assert other_drop < 0.9 * later_drop
    assert reported(corrected, "calling", call) >= reported(model, "calling", call)

    undo_corrections(label, corrected, tmp_path)
    assert reported(load_model(tmp_path), "reading", wrong) == reported(model, "reading", wrong)
