import numpy as np
import pytest

from simulated_room import Actor

CALLING = ("calling", "cell phone")
CUP, BOTTLE = ("drinking", "cup"), ("drinking", "bottle")


def play(run, camera, scores_at, seconds, rate_hz=30):
    """`scores_at` gives None while the person is not visible."""
    for time_s in np.arange(seconds * rate_hz) / rate_hz:
        scores = scores_at(time_s)
        run.feed(camera.view(time_s, [] if scores is None else [Actor(0, (0, 0), scores)], False))


@pytest.mark.parametrize("rate_hz", [2, 5, 15, 30, 60])
def test_a_short_interaction_keeps_its_true_times_at_any_rate(run, cameras, rate_hz):
    play(run, cameras[0], lambda t: {CUP: 0.8} if 2 <= t < 3.5 else {}, 7, rate_hz)
    start, end = run.events
    assert (start.start_s, start.end_s, end.start_s) == (2, None, 2)
    assert 3.5 - 1.001 / rate_hz <= end.end_s < 3.5
    assert (end.person, end.verb, end.object, end.score) == (1, *CUP, pytest.approx(0.8))


@pytest.mark.parametrize("rate_hz", [0.5, 2, 15, 60])
def test_blips_make_no_episode(run, cameras, rate_hz):
    play(run, cameras[0], lambda t: {CALLING: 0.99} if t % 4 < 0.45 else {}, 12, rate_hz)
    assert run.finish() == []


@pytest.mark.parametrize(
    "score_at",
    [
        lambda t: 0.9 * (round(t * 30) % 2 == 0),
        lambda t: 0.9 * (t % 4 < 2),
        lambda t: 0.9 if t < 1 else 0.4,
    ],
    ids=["every other frame", "pauses of two seconds", "just under the threshold"],
)
def test_flicker_makes_one_episode(run, cameras, score_at):
    play(run, cameras[0], lambda t: {CALLING: score_at(t)}, 10)
    (episode,) = run.finish()
    assert (episode.start_s, episode.end_s) == pytest.approx((0, 10), abs=0.1)


def test_a_long_pause_makes_two(run, cameras):
    play(run, cameras[0], lambda t: {} if 2 <= t < 5 else {CALLING: 0.9}, 7)
    assert [episode.start_s for episode in run.finish()] == [0, 5]


def test_a_changing_object_name_keeps_the_episode_and_the_likelier_name(run, cameras):
    play(run, cameras[0], lambda t: {CUP if t < 1 else BOTTLE: 0.8}, 4)
    run.finish()
    assert [(event.object, event.start_s) for event in run.events] == [("cup", 0), ("bottle", 0)]


def test_two_verbs_at_once(run, cameras):
    play(run, cameras[0], lambda t: {CALLING: 0.95, ("working", "laptop"): 0.85}, 2)
    assert [each.verb for each in run.instants[-1].people[0].interactions] == ["calling", "working"]


def test_an_episode_ends_when_the_person_was_last_seen(run, cameras):
    play(run, cameras[0], lambda t: {CALLING: 0.9} if t <= 2 else None, 5)
    assert [event.end_s for event in run.events] == [None, 2]
    assert run.instants[-1].people == ()


def test_the_end_of_input_closes_each_episode_once(run, cameras):
    play(run, cameras[0], lambda t: {CALLING: 0.9}, 2)
    assert len(run.finish()) == 1
    assert run.fusion.finish() == ()


def test_an_episode_has_the_position_where_it_happened(run, cameras):
    for time_s in np.arange(0, 2, 0.1):
        run.together(*(c.view(time_s, [Actor(0, (1, -2), {CALLING: 0.9})]) for c in cameras))
    assert run.finish()[0].position_map == pytest.approx([1, -2, 0], abs=0.03)
