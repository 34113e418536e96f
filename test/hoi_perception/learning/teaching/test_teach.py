"""Teaching on made-up geometry. test/system/test_teaching.py does it on real footage."""

from dataclasses import replace

import numpy as np
import pytest

from drawn_people import body, scene, thing
from hoi_perception.classes import Label
from hoi_perception.learning.teaching import collection
from hoi_perception.learning.teaching.teach import (
    GAP_S,
    ClassFitter,
    check_teachable,
    forget,
    teach,
    teach_from_words,
)
from hoi_perception.learning.training.samples import Sample
from hoi_perception.records import Frame
from hoi_perception.settings import PerceptionSettings, SourceSettings
from hoi_perception.stages.classification.logistic.model import load_model
from hoi_perception.stages.classification.logistic.scoring import PersonScorer
from hoi_perception.stages.features.stage import FeatureStage
from hoi_perception.util.errors import UserError
from video_writing import write_video

HAND_UP, HAND_DOWN = (0.3, -0.95), (0.24, 0.05)
WAVING = Label("waving")
PAINTING = Label("painting a ceiling")


def features(hand_m, scissors_depth_m=None):
    person, things = body(left_hand_m=hand_m), []
    if scissors_depth_m:
        person = replace(person, landmarks_camera_m=person.landmarks_hips_m + np.array([0, 0, 2]))
        scissors = thing("scissors", person.hands_px[0])
        things = [replace(scissors, centre_camera_m=np.array([*hand_m, scissors_depth_m]))]
    return FeatureStage().process(scene(person, objects=things))


def take(is_example, hand_m, seconds=6, **depth):
    jitter = np.random.default_rng(is_example).normal(0, 0.02, (seconds * 10, 2))
    return [
        Sample(
            features(hand_m + offset, **depth).people[0], is_example, str(is_example), index / 10
        )
        for index, offset in enumerate(jitter)
    ]


def scores(folder, shown):
    person = PersonScorer(load_model(folder).geometry_only).score(shown.people[0])
    return {(each.verb, each.object): each.score for each in person.candidates}


def test_a_class_is_added_and_the_others_score_as_before(tmp_path):
    outcome = teach(
        PAINTING, take(True, HAND_UP) + take(False, HAND_DOWN), load_model(None), tmp_path
    )
    assert outcome.validation.accuracy == 1 and outcome.warnings == ()
    up = scores(tmp_path, features(HAND_UP))
    down = scores(tmp_path, features(HAND_DOWN))
    assert up.pop((PAINTING.verb, None)) > 0.8 > 0.1 > down[PAINTING.verb, None]
    assert up == scores(None, features(HAND_UP))


def test_teaching_again_adds_to_the_first(tmp_path):
    teach(WAVING, take(True, HAND_UP), load_model(None), tmp_path)
    outcome = teach(WAVING, take(True, HAND_UP, 2), load_model(tmp_path), tmp_path)
    assert outcome.examples == 80
    heads = load_model(tmp_path).with_appearance.heads
    assert [head.is_taught for head in heads if head.labels == ("waving",)] == [True]


def test_forgetting_removes_a_class_and_restores_the_one_it_replaced(tmp_path):
    teach(WAVING, take(True, HAND_UP), load_model(None), tmp_path)
    teach_from_words(PAINTING, load_model(tmp_path), tmp_path)
    assert load_model(tmp_path).classes[-1].verb == PAINTING.verb
    for label in PAINTING, WAVING:
        forget(label, load_model(tmp_path), tmp_path)
    assert load_model(tmp_path).model_dump_json() == load_model(None).model_dump_json()
    assert not list(tmp_path.glob("examples/*"))
    with pytest.raises(UserError, match="taught class"):
        forget(Label("calling"), load_model(tmp_path), tmp_path)


def test_a_class_at_chance_is_not_saved(tmp_path):
    with pytest.raises(UserError, match="about chance"):
        teach(WAVING, take(True, HAND_UP) + take(False, HAND_UP), load_model(None), tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("samples", "warning"),
    [
        (lambda: take(True, HAND_UP), "no counter-examples"),
        (lambda: take(True, HAND_UP) + take(False, HAND_UP), "too like the examples"),
        (lambda: take(True, HAND_UP)[:6], "untested"),
    ],
)
def test_data_that_cannot_support_the_class_is_warned_of(tmp_path, samples, warning):
    assert warning in " ".join(
        teach(WAVING, samples(), load_model(None), tmp_path, force=True).warnings
    )


def test_held_back_frames_have_no_neighbour_in_training():
    samples = take(True, HAND_UP)
    times_s = np.array([sample.time_s for sample in samples])
    splits = list(ClassFitter(WAVING, samples, [], appearance=False)._splits())
    assert sum(held_out.sum() for held_out, _ in splits) == len(samples)
    for held_out, trained in splits:
        assert np.abs(times_s[held_out][:, None] - times_s[trained]).min() > GAP_S


def test_depth_tells_apart_what_looks_the_same_in_the_image(tmp_path):
    shown = take(True, HAND_UP, scissors_depth_m=2.0) + take(False, HAND_UP, scissors_depth_m=1.7)
    teach(Label("cutting", "scissors"), shown, load_model(None), tmp_path)
    near, off = (scores(tmp_path, features(HAND_UP, z))["cutting", "scissors"] for z in (2.0, 1.7))
    assert near > 0.6 > 0.4 > off


@pytest.mark.parametrize(
    ("label", "message"),
    [
        (Label("calling"), "is built in"),
        (Label("sitting"), "built-in posture"),
        (Label("cutting", "sissors"), "did you mean 'scissors'"),
    ],
)
def test_what_cannot_be_taught_is_refused(label, message):
    with pytest.raises(UserError, match=message):
        check_teachable(label, load_model(None))


def test_a_camera_counts_down_and_asks_for_examples_and_counter_examples(monkeypatch):
    class Obedient:
        def run(self, frames, live):
            for frame in frames:
                is_asked = said and said[-1].startswith("Now show")
                yield frame, features(HAND_UP if is_asked else HAND_DOWN)

    said = []
    monkeypatch.setattr(collection, "FeaturePipeline", lambda _: Obedient())
    camera = (Frame("0", index, 1e9 + index / 4, None) for index in range(10_000))
    collector = collection.ExampleCollector(
        WAVING, PerceptionSettings(), SourceSettings(), said.append
    )
    samples = collector.prompted(camera)
    assert [words[:9] for words in said[:8]] == [
        *("In 3: sho", "In 2: sho", "In 1: sho", "Now show "),
        *("In 3: do ", "In 2: do ", "In 1: do ", "Now do an"),
    ]
    assert [sample.is_example for sample in samples] == ([True] * 24 + [False] * 24) * 2


def test_an_ignored_stretch_is_neither_example_nor_counter_example(monkeypatch, tmp_path):
    class Waver:
        def run(self, frames):
            return ((f, features(HAND_UP if f.time_s <= 2 else HAND_DOWN)) for f in frames)

    monkeypatch.setattr(collection, "FeaturePipeline", lambda _: Waver())
    times_s = np.arange(0.25, 8, 0.5).tolist()
    write_video(tmp_path / "a.mp4", [np.zeros((48, 64, 3), np.uint8)] * len(times_s), times_s)
    labels = tmp_path / "labels.csv"
    labels.write_text("file,label,start_s,end_s\na.mp4,waving,0,2\na.mp4,ignore,1.2,6.2")
    collector = collection.ExampleCollector(WAVING, PerceptionSettings(), SourceSettings(), print)
    samples = collector.samples(str(labels), [], is_example=True)
    assert [(round(each.time_s, 2), each.is_example) for each in samples] == [
        *((0, True), (0.5, True), (1, True)),
        *((6.5, False), (7, False), (7.5, False)),
    ]
