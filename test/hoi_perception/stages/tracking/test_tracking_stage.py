"""The tracking stage on drawn scenes. No pose is found in them, so people are boxes."""

import cv2
import numpy as np
import pytest

from hoi_perception.records import Detections, Frame
from hoi_perception.settings import PoseSettings
from hoi_perception.stages.tracking.people import PeopleTracker
from hoi_perception.stages.tracking.stage import TrackingStage

RANDOM = np.random.default_rng(0)
WIDE_ROOM = cv2.resize(RANDOM.integers(40, 200, (30, 80, 3), np.uint8), (1280, 480))
ROOM = WIDE_ROOM[:, :640]
NOISES = RANDOM.integers(0, 9, (3, 480, 640, 3), np.uint8)
FIGURE = np.array([[200.0, 100, 320, 400]])


@pytest.fixture(autouse=True)
def no_pose(monkeypatch):
    monkeypatch.setattr(
        "hoi_perception.networks.blazepose.estimator.BlazePose.locate", lambda *_: None
    )


def detections(time_s, xyxy=FIGURE):
    return Detections(time_s, xyxy, np.ones(len(xyxy)), np.ones((len(xyxy), 1)), ())


def with_patch(x, y, side=20):
    return cv2.rectangle(ROOM.copy(), (x, y), (x + side, y + side), (250, 250, 250), -1)


def play(image_at, seconds, xyxy=FIGURE, noise=True):
    """At 10 Hz, with a detector that answers each request. Gives the results and the requests."""
    asked, requests, results = [None], {}, []
    stage = TrackingStage(PoseSettings(), asked.append)
    stage.needs_objects = False
    for index in range(seconds * 10):
        time_s, image = index / 10, image_at(index / 10)
        if asked:
            requests[time_s] = asked.pop()
            stage.observe(detections(time_s, xyxy * image.shape[0] / 480))
        if noise:
            image = image + NOISES[index % 3, : image.shape[0], : image.shape[1]]
        results.append(stage.process(Frame("", index, time_s, image)))
    return results, {time_s: request for time_s, request in requests.items() if request}


@pytest.mark.parametrize(
    ("frame_times_s", "people"),
    [([100, 104, 108], 1), ([100, 0, 1], 0), ([100, 500, 501], 0)],
    ids=["a slow machine", "a jump back", "a jump forward"],
)
def test_a_late_detection_counts_unless_time_jumped_meanwhile(frame_times_s, people):
    stage = TrackingStage(PoseSettings())
    *earlier, last = (Frame("", 0, t, ROOM) for t in frame_times_s)
    for frame in earlier:
        stage.process(frame)
    stage.observe(detections(100))
    assert len(stage.process(last).people) == people


@pytest.mark.parametrize(
    "image_at",
    [
        lambda t: ROOM,
        lambda t: (ROOM * (1 - 0.04 * t)).astype(np.uint8),
        lambda t: with_patch(500 + int(10 * t), 200),
        lambda t: (ROOM * min(0.6 + t, 1.4)).clip(0, 245).astype(np.uint8),
        lambda t: WIDE_ROOM[:, 3 * (t > 0.4) :][:, :640],
    ],
    ids=["noise", "fading light", "motion elsewhere", "exposure settling", "a bump"],
)
def test_a_poster_is_never_a_person_who_does_something(image_at):
    results, _ = play(image_at, 8)
    assert all(body.awaits_life for each in results for body in each.people)
    assert not any(each.people for each in results[11:])


def test_whoever_has_moved_once_stays_however_still():
    results, _ = play(lambda t: with_patch(250, 200, 12) if t > 3 else ROOM, 70)
    assert not results[25].people
    assert all(
        [(b.id, b.awaits_life) for b in each.people] == [(1, False)] for each in results[32:]
    )


def test_one_photo_on_repeat_keeps_its_people():
    results, _ = play(lambda t: ROOM, 3, noise=False)
    assert [body.awaits_life for body in results[-1].people] == [False]


def test_a_repeated_first_frame_gives_a_poster_no_life():
    results, _ = play(lambda t: ROOM + NOISES[round(10 * t) % 3] * (t > 0.15), 3, noise=False)
    assert not results[-1].people


def test_a_camera_that_drives_off_counts_whoever_was_still():
    results, _ = play(lambda t: WIDE_ROOM[:, round(100 * max(t - 2, 0)) :][:, :640], 4)
    assert not results[19].people
    assert [body.awaits_life for body in results[-1].people] == [False]


def test_a_cut_gives_the_same_grace_as_the_start():
    results, _ = play(lambda t: ROOM if t < 3 else ROOM // 4, 6)
    assert [len(results[index].people) for index in (25, 35, 55)] == [0, 1, 0]


def test_someone_on_the_floor_stays_without_ever_moving():
    results, _ = play(lambda t: ROOM, 5, np.array([[100.0, 300, 400, 400]]))
    assert len(results[-1].people) == 1


def test_a_still_room_asks_for_nothing_and_a_newcomer_at_once():
    nobody = FIGURE[:0]
    assert play(lambda t: ROOM, 5, nobody)[1] == {}
    _, requests = play(lambda t: with_patch(300, 100, 200) if t > 1.25 else ROOM, 2, nobody)
    assert [(time_s, each.region_xyxy) for time_s, each in requests.items()] == [(1.4, None)]


def test_small_motion_is_searched_in_a_region_and_a_fan_is_then_left_alone():
    _, requests = play(lambda t: with_patch(400, 200) if round(10 * t) % 2 else ROOM, 9, FIGURE[:0])
    (region,) = (each.region_xyxy for each in requests.values() if each.region_xyxy is not None)
    assert (region[:2] < (400, 200)).all() and (region[2:] > (420, 220)).all()
    assert len(requests) <= 5


def test_the_cameras_own_turn_is_measured():
    results, _ = play(lambda t: WIDE_ROOM[:, round(150 * t) :][:, :640], 2, FIGURE[:0])
    assert results[-1].view_shift_px == pytest.approx((-285, 0), abs=6)


def test_a_change_of_resolution_keeps_the_person(monkeypatch):
    cleared = []
    monkeypatch.setattr(PeopleTracker, "clear", lambda _: cleared.append(1))
    moved = with_patch(250, 200)
    results, _ = play(lambda t: ROOM if t < 0.3 else moved if t < 2 else moved[::2, ::2], 3)
    assert len(cleared) == 1
    assert {tuple(body.id for body in each.people) for each in results} == {(1,)}
    assert results[20].people[0].xyxy.tolist() == (FIGURE[0] / 2).tolist()
