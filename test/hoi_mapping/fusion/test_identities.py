from dataclasses import replace

import numpy as np
import pytest

from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.settings.fusion import FusionSettings
from simulated_room import INTRINSICS, Actor, Camera, looking


@pytest.mark.parametrize("placed", [False, True])
def test_one_camera_keeps_its_own_ids(run, cameras, placed):
    for step, names in enumerate([(0, 1), (1,), (0, 1), (), (1, 2)]):
        view = cameras[0].view(step / 10, [Actor(name, (name, -name)) for name in names], placed)
        own_ids = sorted(person.body.id for person in view.interactions.people)
        assert [person.id for person in run.together(view)] == own_ids


@pytest.mark.parametrize("camera_x", [2.5, 4.0], ids=["overlap", "blind gap"])
def test_people_who_pass_each_other_keep_their_ids_from_view_to_view(run, camera_x):
    left, right = (
        Camera(f"{x}", looking((x, 0, 0.9), (x, -3.5, 2))) for x in (-camera_x, camera_x)
    )
    for time_s in np.arange(0, 8, 1 / 15):
        x = 1.2 * (time_s - 4)
        actors = [Actor(0, (x, -0.3)), Actor(1, (-x, 0.3))]
        people = run.together(left.view(time_s, actors), right.view(time_s, actors))
        for person in people:
            assert person.position_map[:2] == pytest.approx(actors[person.id - 1].xy, abs=0.3)
    assert [person.cameras for person in people] == [(right.name,), (left.name,)]
    assert any(not instant.people for instant in run.instants) == (camera_x == 4)


def test_a_close_crowd_of_all_sizes_is_matched_across_views(run, cameras):
    sizes = np.random.default_rng(0).uniform(0.85, 1.15, 16)
    actors = [Actor(n, (n % 4 * 0.7 - 1, n // 4 * 0.7 - 1), size=sizes[n]) for n in range(16)]
    for time_s in np.arange(0, 1, 0.1):
        people = run.together(*(camera.view(time_s, actors) for camera in cameras))
    expected = {tuple(camera.ids[actor.name] for camera in cameras) for actor in actors}
    assert {person.track_ids for person in people} == expected
    assert len(run.ids) == 16


@pytest.mark.parametrize("count", [2, 3])
def test_a_camera_that_swaps_two_people_is_overruled(run, cameras, count):
    actors = [Actor(0, (-1, 0.5)), Actor(1, (1, -0.5))]
    for step in range(20):
        if step == 10:
            cameras[0].ids = {0: 2, 1: 1}
        people = run.together(*(camera.view(step / 10, actors) for camera in cameras[:count]))
        assert [person.position_map[0] for person in people] == pytest.approx([-1, 1], abs=0.3)
    assert [(person.id, person.track_ids[0]) for person in people] == [(1, 2), (2, 1)]


def test_a_swap_of_close_neighbours_is_undone_too(run, cameras):
    actors = [Actor(0, (-0.15, 0.15)), Actor(1, (0.15, -0.15))]
    for step in range(20):
        if step == 10:
            cameras[0].ids = {0: 2, 1: 1}
        people = run.together(*(camera.view(step / 10, actors) for camera in cameras))
    assert [person.track_ids for person in people] == [(2, 1, 1, 1), (1, 2, 2, 2)]


def test_someone_counted_twice_at_first_becomes_one_under_the_older_id(run, cameras):
    for step in range(10):
        misplaced = [Actor(0, (2 * (step < 2), 2 * (step < 2)))]
        views = (
            cameras[0].view(step / 10, [Actor(0, (0, 0))]),
            cameras[1].view(step / 10, misplaced),
        )
        people = run.together(*views)
    assert len(run.instants[0].people) == 2
    assert [(person.id, person.cameras) for person in people] == [(1, ("a", "b"))]


def test_cameras_may_differ_in_rate_and_size(run, cameras):
    slow = Camera("slow", cameras[1].pose, INTRINSICS.for_size((320, 180)), noise_px=0.5)
    for step in range(120):
        walker = [Actor(0, (step / 30 - 2, 0))]
        run.feed(cameras[0].view(step / 30, walker))
        if step % 10 == 0:
            run.feed(replace(slow.view(step / 30 + 0.01, walker), intrinsics=INTRINSICS))
    assert run.ids == {1}
    assert len(run.instants) > 30
    for instant in run.instants:
        assert instant.people[0].position_map[0] == pytest.approx(instant.time_s - 2, abs=0.3)


@pytest.mark.parametrize("first_is_placed", [False, True])
def test_uncalibrated_cameras_share_their_main_person(recorder, cameras, first_is_placed):
    run = recorder(same_scene=True)
    subject, far_away = Actor(0, (-2, -2)), Actor(1, (3, 2))
    first = cameras[0].view(0, [far_away, subject], first_is_placed)
    people = run.together(first, cameras[1].view(0, [subject], False))
    assert sorted(person.track_ids for person in people) == [(1,), (2, 1)]


def test_uncalibrated_cameras_do_not_guess_among_equals(recorder, cameras):
    run = recorder(same_scene=True)
    actors = [Actor(0, (-0.5, 0)), Actor(1, (0.5, 0))]
    assert len(run.together(*(camera.view(0, actors, False) for camera in cameras[:2]))) == 4


def test_uncalibrated_cameras_are_in_separate_rooms_unless_told(recorder, cameras):
    views = [camera.view(0, [Actor(0, (0, 0))], False) for camera in cameras[:2]]
    assert [person.id for person in recorder().together(*views)] == [1, 2]


@pytest.mark.parametrize("still_reports", [False, True], ids=["stalled", "lost from sight"])
def test_a_newcomer_across_the_room_is_not_taken_for_someone_last_seen_a_while_ago(
    run, cameras, still_reports
):
    run.together(cameras[0].view(0, [Actor(0, (-2, 0))]), cameras[1].view(0, []))
    for time_s in np.arange(1, 2.9, 0.1):
        unmatched = [Actor(1, (2.5, 0))] * bool(time_s > 2.3)
        empty = [cameras[0].view(time_s, [])] * still_reports
        people = run.together(*empty, cameras[1].view(time_s, unmatched))
    assert (people[-1].id, people[-1].cameras) == (2, ("b",))


def test_a_stalled_camera_leaves_no_duplicate_behind_a_walker(run, cameras):
    for time_s in np.arange(0, 4, 0.1):
        walker = [Actor(0, (1.3 * time_s - 2.5, 0))]
        views = [camera.view(time_s, walker) for camera in cameras[: 2 if time_s < 1 else 1]]
        (person,) = run.together(*views)
        assert person.position_map[:2] == pytest.approx(walker[0].xy, abs=0.3)
    assert run.ids == {1}


@pytest.mark.parametrize("placed", [False, True])
@pytest.mark.parametrize(
    ("down_s", "stamp_step_s"), [(1.5, 0), (10, 0), (2, -100)], ids=["quick", "slow", "clock reset"]
)
def test_a_restarted_camera_s_first_person_is_a_newcomer(
    run, cameras, placed, down_s, stamp_step_s
):
    caller = [Actor(0, (0, 0), {("calling", "cell phone"): 0.9})]
    for start_s, offset_s in ((0, 200), (2 + down_s, 200 + stamp_step_s)):
        camera = Camera("a", cameras[0].pose)
        for t in start_s + np.arange(0, 2, 0.1):
            run.step(t)
            run.feed(camera.view(t + offset_s, caller, placed), arrival_s=t, steady_s=t)
    (newcomer,) = run.instants[-1].people
    assert (newcomer.id, newcomer.track_ids) == (2, (1,))
    assert [episode.person for episode in run.finish()] == [1, 2]


def test_ids_follow_those_of_the_last_fusion(cameras):
    fusion = Fusion(FusionSettings(), last_id=7)
    fusion.observe(cameras[0].view(0, [Actor(0, (0, 0)), Actor(1, (1, -1))]))
    assert [person.id for person in fusion.step()[0].people] == [8, 9]


def test_someone_whom_the_tracker_recognises_after_a_while_has_their_id_again(run, cameras):
    seen = cameras[0].view(0, [Actor(0, (0, 0))])
    run.feed(seen, *(cameras[0].view(t, []) for t in range(1, 8)))
    run.feed(replace(seen, interactions=replace(seen.interactions, time_s=8)))
    assert [person.id for person in run.instants[-1].people] == [1]
