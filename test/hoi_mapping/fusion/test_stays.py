import numpy as np
import pytest

from simulated_room import Actor

ZONES = {"west": ((-3, -2), (0, -2), (0, 2), (-3, 2)), "east": ((0, -2), (2, -2), (2, 2), (0, 2))}


@pytest.fixture
def play(recorder, cameras):
    def play(actor_at, seconds, zones=ZONES):
        run = recorder(zones)
        for t in np.arange(seconds * 10) / 10:
            actor = actor_at(t)
            run.together(*(camera.view(t, [actor] if actor else []) for camera in cameras[:2]))
        return run

    return play


def crossings(run):
    return [each for each in run.fusion.take_transitions() if each.kind != "posture"]


def test_a_walk_through_two_zones_is_dated_at_their_borders(play):
    run = play(lambda t: Actor(0, (t - 4, 0)), 8)
    seen = crossings(run)
    assert [(each.kind, each.name) for each in seen] == [
        ("entered", "west"),
        ("left", "west"),
        ("entered", "east"),
        ("left", "east"),
    ]
    assert [each.time_s for each in seen] == pytest.approx([1, 4, 4, 6], abs=0.15)
    assert [each.duration_s for each in seen] == pytest.approx([0, 3, 0, 2], abs=0.15)
    assert not any(each.unseen for each in seen)
    assert len({each.id for each in seen}) == 4
    (stay,) = run.instants[30].people[0].zones
    assert (stay.name, stay.duration_s) == ("west", pytest.approx(2, abs=0.15))
    assert not run.events


@pytest.mark.parametrize("border_x", [0, 2], ids=["shared", "outer"])
@pytest.mark.parametrize("period_s", [0.4, 3, 10])
def test_swaying_on_a_border_enters_once_at_most(play, border_x, period_s):
    run = play(lambda t: Actor(0, (border_x + 0.15 * np.sin(2 * np.pi * t / period_s), 0)), 20)
    assert [each.kind for each in crossings(run)] in ([], ["entered"])


def test_stopping_just_inside_enters(play):
    assert [each.name for each in crossings(play(lambda t: Actor(0, (1.9, 0)), 3))] == ["east"]


def test_a_short_occlusion_is_no_exit_and_vanishing_is(play):
    run = play(lambda t: None if 2 < t < 4 or t > 5 else Actor(0, (1, 0)), 9)
    entered, left = crossings(run)
    assert (entered.time_s, left.time_s, left.unseen) == (0, 5, True)


def test_the_end_of_the_input_leaves_every_zone(play):
    run = play(lambda t: Actor(0, (1, 0)), 1)
    (owed,) = run.fusion.events_if_stopped()
    run.finish()
    _, left = crossings(run)
    assert (left.kind, left.name, left.time_s) == (owed.kind, "east", owed.time_s)


def test_lying_down_is_one_transition_through_any_flicker(play):
    def posture(t):
        if round(t * 10) % 5 == 0:
            return "sitting" if t < 6 else None
        return "standing" if t < 4 else "lying"

    run = play(lambda t: Actor(0, (0, 0), posture=posture(t)), 9, zones={})
    first, fall = run.fusion.take_transitions()
    assert (first.previous_posture, first.name) == (None, "standing")
    assert (fall.previous_posture, fall.name, fall.time_s) == ("standing", "lying", 4.1)
    assert run.instants[-1].people[0].held_posture.name == "lying"
