import numpy as np
import pytest

from simulated_room import Actor

NOW_S = 1_800_000_000.0
CALLING = {("calling", "cell phone"): 0.9}
CALLER = [Actor(0, (0, 0), CALLING)]


def times(start_s, end_s):
    return np.arange(start_s * 10, end_s * 10) / 10


@pytest.mark.parametrize("offset_s", [0.9, -0.9, 3 * 3600, -3 * 3600, -NOW_S])
@pytest.mark.parametrize("wrong_first", [False, True])
def test_cameras_with_different_clocks_fuse(run, cameras, offset_s, wrong_first):
    for t in times(0, 5):
        walker = [Actor(0, (t - 2.5, 0), CALLING)]
        views = [cameras[0].view(NOW_S + t, walker), cameras[1].view(NOW_S + t + offset_s, walker)]
        run.feed(*views[:: -1 if wrong_first else 1], arrival_s=NOW_S + t + 0.05)
    (person,) = run.instants[-1].people
    assert person.cameras == ("a", "b")
    assert person.position_map == pytest.approx([2.4, 0, 0], abs=0.15)
    assert run.fusion.warnings().keys() == {"b"}
    assert (
        f"{abs(offset_s):.1f} s {'ahead' if offset_s > 0 else 'behind'}"
        in run.fusion.warnings()["b"]
    )
    (episode,) = run.finish()
    assert episode.end_s - NOW_S == pytest.approx(4.9, abs=0.11)
    assert episode.end_s - episode.start_s == pytest.approx(4.9, abs=1)


def test_one_camera_keeps_its_stamps_however_late_they_come(run, cameras):
    for t in times(0, 6):
        run.feed(cameras[0].view(t, CALLER), arrival_s=NOW_S + 7 * t)
    assert [(each.start_s, each.end_s) for each in run.finish()] == [(0, 5.9)]


@pytest.mark.parametrize("arrival_s", [lambda lap, t: None, lambda lap, t: NOW_S + 3 * lap + t])
@pytest.mark.parametrize("count", [1, 2])
def test_each_lap_of_a_looping_bag_gives_the_same_episode(run, cameras, count, arrival_s):
    for lap in range(3):
        for t in times(0, 3):
            views = [camera.view(100 + t, CALLER) for camera in cameras[:count]]
            run.feed(*views, arrival_s=arrival_s(lap, t))
    spans = [(each.start_s, each.end_s) for each in run.finish()]
    assert spans == [pytest.approx((100, 102.9), abs=0.11)] * 3


def test_a_forward_jump_is_not_counted_as_time_spent(run, cameras):
    for t in [*times(0, 2), *times(3600, 3602)]:
        run.feed(cameras[0].view(t, CALLER))
    assert [(each.start_s, each.end_s) for each in run.finish()] == [(0, 1.9), (3600, 3601.9)]


def test_messages_out_of_order_never_turn_time_back(run, cameras):
    for t in times(0, 3).reshape(-1, 2)[:, ::-1].ravel():
        run.feed(cameras[0].view(t, CALLER))
    assert (np.diff([instant.time_s for instant in run.instants]) > 0).all()
    assert len(run.finish()) == 1


def test_the_death_of_the_only_camera_ends_its_episodes(run, cameras):
    for t in times(0, 2):
        run.feed(cameras[0].view(t, CALLER), arrival_s=NOW_S + t)
    assert len(run.step(NOW_S + 4)) == 1
    assert run.step(NOW_S + 5) == ()
    assert run.instants[-1].cameras == ()
    assert [event.end_s for event in run.events] == [None, 1.9]
    assert "timed out" in run.fusion.warnings()["a"]


@pytest.mark.parametrize("offset_after_s", [0, -6, -NOW_S, 3 * 3600])
def test_a_camera_that_dies_and_returns_disturbs_nobody(run, cameras, offset_after_s):
    for t in times(0, 12):
        actors = [Actor(0, (-1, 0), CALLING), Actor(1, (t / 6, 1))]
        views = [camera.view(NOW_S + t, actors) for camera in cameras[1:3]]
        if t < 2 or t >= 8:
            views.insert(0, cameras[0].view(NOW_S + t + offset_after_s * (t >= 8), actors))
        run.feed(*views, arrival_s=NOW_S + t + 0.05)
        if t > 0:
            assert run.instants[-1].people[1].position_map[0] == pytest.approx(t / 6, abs=0.15)
    assert ("b", "c") in [instant.cameras for instant in run.instants]
    assert [person.cameras for person in run.instants[-1].people] == [("a", "b", "c")] * 2
    assert run.ids == {1, 2}
    (episode,) = run.finish()
    assert episode.end_s - episode.start_s == pytest.approx(11.9, abs=0.11)


def test_the_backlog_of_a_cut_link_is_not_taken_for_the_present(run, cameras):
    for t in times(0, 12):
        walker = [Actor(0, (t / 2 - 3, 0), CALLING)]
        run.feed(*(c.view(t, walker) for c in cameras[: 1 if 2 <= t <= 8 else 2]), arrival_s=t)
        if t == 8:
            for old in times(2, 3):
                late = cameras[1].view(old, [Actor(0, (old / 2 - 3, 0), CALLING)])
                run.feed(late, arrival_s=t + old / 100 - 0.02)
    assert run.ids == {1}
    assert len(run.finish()) == 1
    for instant in run.instants:
        (person,) = instant.people
        assert person.position_map[0] == pytest.approx(instant.time_s / 2 - 3, abs=0.3)


@pytest.mark.parametrize("step_s", [-600, -2, 4, 3600])
@pytest.mark.parametrize("receiver_steps", [True, False])
@pytest.mark.parametrize(("count", "placed"), [(1, False), (1, True), (2, True)])
def test_an_episode_goes_on_when_the_clock_steps(
    run, cameras, step_s, receiver_steps, count, placed
):
    for t in times(0, 6):
        stamp_s = NOW_S + t + step_s * (t >= 3)
        for camera in cameras[:count]:
            if t == 3:
                camera.ids = {}  # Its tracker starts again.
            view = camera.view(stamp_s, CALLER, placed)
            run.feed(view, arrival_s=stamp_s if receiver_steps else NOW_S + t, steady_s=t)
    now = run.instants[-1]
    (call,) = now.people[0].interactions
    assert (now.time_s - call.start_s, call.active_s) == pytest.approx((5.9, 5.9), abs=0.11)
    assert now.steady_s - run.instants[0].steady_s == pytest.approx(5.9, abs=0.11)
    if receiver_steps or count == 1:
        assert now.time_s == pytest.approx(stamp_s, abs=1e-3)
    (episode,) = run.finish()
    assert (episode.start_s - NOW_S, episode.end_s - NOW_S) == pytest.approx((0, 5.9), abs=0.11)
    assert run.ids == {1}


def test_someone_else_after_a_step_of_the_clock_is_not_taken_for_them(run, cameras):
    for t in times(0, 6):
        actor = Actor(0, (0, 0) if t < 3 else (2, -2), CALLING)
        stamp_s = NOW_S + t - 600 * (t >= 3)
        run.feed(cameras[0].view(stamp_s, [actor]), arrival_s=stamp_s, steady_s=t)
    assert [episode.person for episode in run.finish()] == [1, 2]
