from dataclasses import replace

import numpy as np
import pytest

from drawn_people import MIRRORED, body, scene, thing
from hoi_perception.geometry.landmarks import Landmark
from hoi_perception.stages.features.stage import FeatureStage

AT_THE_EAR = (0.12, -0.6)


def features(bodies):
    return FeatureStage().process(bodies).people


def scale_free(person):
    groups = [person.groups["arms"], person.groups["stance"], person.pairs[0].groups["reach"]]
    return np.concatenate(groups)


def with_phone(caller, side_px=20):
    hand = min(caller.hands_px, key=lambda point: point[1])
    return features(scene(caller, objects=[thing("cell phone", hand, side_px)]))[0]


def test_the_papers_variables_on_a_worked_case():
    stage, cup = FeatureStage(), thing("cup", (384, 240), side_px=48)
    stage.process(scene(body(hips_px=(288, 240))))
    person = stage.process(scene(body(), objects=[cup], time_s=0.5)).people[0]
    pair, hip = person.pairs[0].groups, Landmark.LEFT_HIP
    assert pair["c_o"] == pytest.approx([0.6, 0.5])
    assert pair["s_o"] == pytest.approx([0.075, 0.1])
    assert pair["d_so"][hip] == pytest.approx(44 / 640)
    assert person.groups["c_s"].reshape(33, 2)[hip] == pytest.approx([340 / 640, 0.5])
    assert person.groups["c_h"][0] == pytest.approx(0.5)
    assert person.groups["d_s"] == pytest.approx(np.full(33, 32 / 640 / 0.5))


def test_geometry_depends_on_neither_size_nor_place():
    near = with_phone(body(left_hand_m=AT_THE_EAR))
    far = with_phone(body(1, (90, 70), AT_THE_EAR, pixels_per_m=50), side_px=5)
    assert scale_free(far) == pytest.approx(scale_free(near), abs=1e-4)


def test_geometry_is_the_same_in_a_mirror():
    caller = body(left_hand_m=AT_THE_EAR)
    mirrored = replace(
        caller,
        landmarks_px=(caller.landmarks_px * [-1, 1] + [640, 0])[MIRRORED],
        landmarks_hips_m=(caller.landmarks_hips_m * [-1, 1, 1])[MIRRORED],
    )
    assert scale_free(with_phone(mirrored)) == pytest.approx(
        scale_free(with_phone(caller)), abs=1e-4
    )


def test_where_a_hidden_wrist_is_guessed_to_be_counts_for_nothing():
    visibility = np.ones(33)
    visibility[Landmark.LEFT_WRIST] = 0
    raised, hanging = (
        features(scene(replace(body(left_hand_m=hand), visibility=visibility)))[0].groups["arms"]
        for hand in (AT_THE_EAR, None)
    )
    assert raised == pytest.approx(hanging)


def test_an_object_goes_to_the_person_whose_hand_is_on_it():
    holder, neighbour = body(1, (300, 240)), body(2, (440, 240))
    things = [thing("cup", holder.hands_px[0]), thing("book", (30, 30))]
    first, second = features(scene(holder, neighbour, objects=things))
    assert [pair.object.name for pair in first.pairs] == ["cup"]
    assert second.pairs == ()


def test_motion_is_the_same_at_any_frame_rate():
    def after_a_second(fps, speed_px):
        stage = FeatureStage()
        for time_s in np.arange(fps + 1) / fps:
            walker = body(hips_px=(200 + speed_px * time_s, 240))
            motion = stage.process(scene(walker, time_s=time_s)).people[0].groups["motion"]
        return motion

    assert after_a_second(10, 60) == pytest.approx(after_a_second(60, 60), abs=1e-3)
    assert after_a_second(30, 60)[0] > 0.9
    assert after_a_second(30, 0) == pytest.approx(0, abs=1e-5)
