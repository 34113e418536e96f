"""The shipped model on footage that it was not fitted on."""

import itertools
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.records import View
from hoi_mapping.settings.fusion import FusionSettings
from hoi_perception.pipeline import Pipeline
from hoi_perception.records import Frame
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.open import open_source

CHANGES = {
    "mirrored": lambda frames: (replace(f, image=cv2.flip(f.image, 1)) for f in frames),
    "enlarged": lambda frames: (
        replace(f, image=cv2.resize(f.image, None, fx=1.5, fy=1.5)) for f in frames
    ),
    "half the rate": lambda frames: itertools.islice(frames, 0, None, 2),
}


def recognise(clip, change=iter, **settings):
    """The finished episodes, and every frame's result."""
    fusion, episodes = Fusion(FusionSettings()), []
    with open_source(str(clip)) as source:
        results = [
            found for _, found in Pipeline(PerceptionSettings(**settings)).run(change(source))
        ]
    for found in results:
        fusion.observe(View("camera", found))
        episodes += fusion.step()[1]
    episodes += fusion.finish()
    return {(each.verb, each.object) for each in episodes if each.end_s is not None}, results


@pytest.mark.parametrize(
    ("clip", "expected"),
    [
        ("subject1_adl10", {("reading", "book")}),
        ("subject3_adl15", {("reading", "book")}),
        ("subject3_adl20", {("calling", "cell phone")}),
        *((f"subject1_fall{number}", set()) for number in (13, 15)),
        *((f"subject3_{name}", set()) for name in ("adl07", "fall19", "fall20")),
    ],
)
def test_each_clip_gives_its_episode_and_no_other(data, clip, expected):
    also_true = {("holding", "book")} if ("reading", "book") in expected else set()
    assert recognise(data / f"clips/{clip}.mp4")[0] - also_true == expected


def test_a_bottle_that_is_raised_for_a_second_leads_the_scores(data):
    """Too briefly for an episode."""
    episodes, results = recognise(data / "clips/subject3_fall15.mp4")
    scored = (each for found in results for person in found.people for each in person.candidates)
    best = max(scored, key=lambda each: each.score)
    assert best.object == "bottle" and best.score > 0.25
    assert episodes <= {("holding", "bottle"), ("drinking", "bottle")}


def test_people_who_cross_keep_their_ids_and_do_not_sit(data):
    _, results = recognise(data.parent / "cases/overlap/aisle.mp4")
    people = [person for found in results for person in found.people]
    assert {person.body.id for person in people} == {1, 2, 3}
    assert not {person.posture for person in people} & {"sitting", "lying"}


def test_a_turning_camera_makes_nobody_walk(data):
    _, results = recognise(data.parent / "cases/turning_robot/bag")
    assert {person.posture for found in results for person in found.people} == {"standing"}


@pytest.mark.parametrize("change", CHANGES)
def test_the_call_is_found_however_the_clip_is_changed(data, change):
    episodes, results = recognise(data / "clips/subject3_adl20.mp4", CHANGES[change])
    assert episodes == {("calling", "cell phone")}
    assert Counter(p.posture for r in results for p in r.people).most_common(1)[0][0] == "sitting"


def test_a_fallen_person_keeps_their_id(data):
    _, results = recognise(data / "clips/subject3_fall20.mp4")
    assert {person.body.id for found in results for person in found.people} == {1}
    assert [person.posture for person in results[-1].people] == ["lying"]


def test_running_ahead_changes_no_result(data):
    def scores(found):
        return [[each.score for each in person.candidates] for person in found.people]

    with open_source(str(data / "clips/subject3_adl20.mp4")) as source:
        frames = list(itertools.islice(source, 20))
    one_by_one = map(Pipeline(PerceptionSettings()).process, frames)
    ahead = (found for _, found in Pipeline(PerceptionSettings()).run(frames))
    assert list(map(scores, ahead)) == list(map(scores, one_by_one))


def test_in_a_group_each_person_gets_their_own_interaction(data):
    photos = (
        min((data / "photos/test").glob(f"{name}_*"))
        for name in ("phoning", "applauding", "reading")
    )
    tiles = [cv2.imread(str(photo)) for photo in photos]
    tiles = [cv2.resize(tile, (400 * tile.shape[1] // tile.shape[0], 400)) for tile in tiles]
    found = Pipeline(PerceptionSettings()).process(Frame("", 0, 0, np.hstack(tiles), is_photo=True))
    edges = np.cumsum([tile.shape[1] for tile in tiles])
    assert {
        (int(np.searchsorted(edges, person.body.xyxy[::2].mean())), each.verb)
        for person in found.people
        for each in person.interactions
    } == {(0, "calling"), (2, "reading")}


@pytest.mark.parametrize("appearance", ["siglip", "none"])
def test_yolo_in_place_of_detr_still_classifies(data, appearance):
    yolo = str(data / "models/yolo11n_int8_openvino_model")
    _, results = recognise(data / "clips/subject1_adl10.mp4", detector=yolo, appearance=appearance)
    people = [person for found in results for person in found.people]
    assert {len(person.candidates) for person in people} == {10}
    assert Counter(person.posture for person in people).most_common(1)[0][0] == "walking"


def test_yolo_gets_appearance_too(data):
    yolo = str(data / "models/yolo11n_int8_openvino_model")
    episodes, _ = recognise(data / "clips/subject3_adl20.mp4", detector=yolo)
    assert episodes == {("calling", "cell phone")}
