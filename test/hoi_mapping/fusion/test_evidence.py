from dataclasses import replace

import pytest

from hoi_perception.geometry.landmarks import ANKLES, HIPS, KNEES, WRISTS
from hoi_perception.records import Interaction
from simulated_room import Actor, Camera

CALLING = ("calling", "cell phone")


def fuse(run, cameras, *actors):
    views = [
        Camera(f"cam{n}", cameras[n % 4].pose).view(0, [actor]) for n, actor in enumerate(actors)
    ]
    (person,) = run.together(*views)
    return person


def caller(score, hidden=()):
    return Actor(0, (0, 0), {CALLING: score}, hidden=list(hidden))


@pytest.mark.parametrize("blind", [1, 3, 15])
def test_cameras_that_cannot_see_the_hands_do_not_outvote_one_that_can(run, cameras, blind):
    (best,) = fuse(run, cameras, caller(0.8), *[caller(0.02, WRISTS)] * blind).reported
    assert (best.verb, best.score) == ("calling", pytest.approx(0.8, abs=0.02))


def test_nor_do_they_invent_what_it_denies(run, cameras):
    assert fuse(run, cameras, caller(0.02), caller(0.9, WRISTS), caller(0.9, WRISTS)).reported == ()


def test_a_side_view_of_one_hand_is_enough(run, cameras):
    assert fuse(run, cameras, caller(0.9, WRISTS[:1]), caller(0.05)).reported


def test_a_doubtful_camera_is_outvoted_by_others_that_see_as_much(run, cameras):
    assert fuse(run, cameras, caller(0.55), caller(0.1), caller(0.1)).reported == ()


def test_agreeing_cameras_keep_their_score(run, cameras):
    (best,) = fuse(run, cameras, caller(0.7), caller(0.7), caller(0.7, WRISTS)).reported
    assert best.score == pytest.approx(0.7)


@pytest.mark.parametrize(("cup_score", "expected"), [(0.9, ["cup"]), (0.02, [])])
def test_cameras_that_name_the_object_differently_vote_on_one_class(
    run, cameras, cup_score, expected
):
    def drinking(camera, name, score, hidden):
        view = camera.view(0, [caller(0, hidden)])
        candidates = (Interaction("drinking", name, score),)
        person = replace(view.interactions.people[0], candidates=candidates)
        return replace(view, interactions=replace(view.interactions, people=(person,)))

    views = drinking(cameras[0], "bottle", 0.9, WRISTS), drinking(cameras[1], "cup", cup_score, ())
    assert [each.object for each in run.together(*views)[0].reported] == expected


def test_posture_comes_from_the_view_of_the_legs(run, cameras):
    behind_a_desk = Actor(0, (0, 0), hidden=HIPS + KNEES + ANKLES, posture="standing")
    in_full = Actor(0, (0, 0), posture="sitting")
    assert fuse(run, cameras, behind_a_desk, behind_a_desk, in_full).posture == "sitting"
