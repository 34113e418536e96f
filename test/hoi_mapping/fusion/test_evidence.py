import pytest
from simulated_room import Actor, Camera

from hoi_perception.landmarks import ANKLES, HIPS, KNEES, WRISTS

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


def test_posture_comes_from_the_view_of_the_legs(run, cameras):
    behind_a_desk = Actor(0, (0, 0), hidden=HIPS + KNEES + ANKLES, posture="standing")
    in_full = Actor(0, (0, 0), posture="sitting")
    assert fuse(run, cameras, behind_a_desk, behind_a_desk, in_full).posture == "sitting"
