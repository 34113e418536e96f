from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from hoi_perception import classes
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
@pytest.mark.parametrize(("doing", "blip_s"), [(CUP, 0.45), (CALLING, 0.3)])
def test_blips_make_no_episode(run, cameras, rate_hz, doing, blip_s):
    play(run, cameras[0], lambda t: {doing: 0.99} if t % 4 < blip_s else {}, 12, rate_hz)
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


PHONE, MUG = ("holding", "cell phone"), ("holding", "cup")


def test_another_kind_of_object_is_another_episode(run, cameras):
    play(run, cameras[0], lambda t: {PHONE if t < 4 else MUG: 0.9}, 8)
    assert [(each.object, each.start_s) for each in run.finish()] == [("cell phone", 0), ("cup", 4)]


@pytest.mark.parametrize("count", [1, 2])
def test_holding_two_things_is_two_episodes(run, cameras, count):
    for time_s in np.arange(0, 2, 0.1):
        actors = [Actor(0, (0, 0), {PHONE: 0.9, MUG: 0.95})]
        (person,) = run.together(*(camera.view(time_s, actors) for camera in cameras[:count]))
    assert {each.id: each.object for each in person.interactions} == {
        each.id: each.object for each in run.finish()
    }
    assert sorted(each.object for each in person.interactions) == ["cell phone", "cup"]


@pytest.mark.parametrize(("given_s", "verbs"), [(None, ["drinking"]), (1, [])])
def test_a_class_has_its_own_time_to_start_unless_the_site_gives_one(
    recorder, cameras, monkeypatch, given_s, verbs
):
    monkeypatch.setattr(classes, "start_after_s", {"drinking": 0.3, "calling": 2}.get)
    run = recorder(start_after_s=given_s)
    play(run, cameras[0], lambda t: {CUP: 0.9, CALLING: 0.9} if t < 0.5 else {}, 2)
    assert [each.verb for each in run.finish()] == verbs


def test_pauses_are_not_active_time(run, cameras):
    play(run, cameras[0], lambda t: {CALLING: 0.9} if t % 3 < 1 else {}, 10)
    (call,) = run.instants[-1].people[0].interactions
    assert (call.start_s, call.active_s) == pytest.approx((0, 4), abs=0.15)


def test_events_have_zones_cameras_and_ids_that_no_other_fusion_gives(recorder, cameras):
    zones = {"here": ((-1, -1), (1, -1), (1, 1), (-1, 1)), "there": ((2, 0), (3, 0), (3, 1))}
    runs = recorder(zones), recorder(zones)
    for run, time_s in product(runs, np.arange(0, 2, 0.1)):
        run.together(*(c.view(time_s, [Actor(0, (0, 0), {CALLING: 0.9})]) for c in cameras[:2]))
    (first,), (second,) = (run.finish() for run in runs)
    assert (first.zones, first.cameras) == (("here",), ("a", "b"))
    assert runs[0].events[0].id == first.id != second.id


@pytest.mark.parametrize("rate_hz", [5, 10, 30])
def test_the_clock_s_origin_changes_no_episode(recorder, cameras, rate_hz):
    """Bursts and pauses of every length in frames, which include those right at each limit."""
    lengths = [(on, off) for on in range(1, rate_hz) for off in (2 * on, int(2.5 * rate_hz))]
    reports = [is_on for on, off in lengths for is_on in [True] * on + [False] * off]
    views = {
        on: cameras[0].view(0, [Actor(0, (0, 0), {CALLING: 0.9 * on})], False) for on in (0, 1)
    }

    def spans(origin_s):
        run = recorder(start_after_s=0.6)
        for index, view in enumerate(map(views.get, reports)):
            timed = replace(view.interactions, time_s=origin_s + index / rate_hz)
            run.feed(replace(view, interactions=timed))
        return (np.array([(e.start_s, e.end_s) for e in run.finish()]) - origin_s).round(3).tolist()

    assert spans(0) == spans(1_700_000_000.1) == spans(1_800_000_000.37) != []
