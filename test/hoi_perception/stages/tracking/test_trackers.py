"""The trackers' own logic, with poses that come from a script and not from a network."""

from dataclasses import replace

import numpy as np
import pytest

from drawn_people import body, thing
from hoi_perception.geometry import boxes
from hoi_perception.networks.detr.detector import DetrDetector
from hoi_perception.networks.interfaces import Pose
from hoi_perception.networks.yolo.detector import YoloDetector
from hoi_perception.records import Detections, Frame
from hoi_perception.stages.tracking.objects import ObjectTracker
from hoi_perception.stages.tracking.people import PeopleTracker

IMAGE = np.zeros((480, 1280, 3), dtype=np.uint8)


class Stage:
    """Actors map a time to their hips in the image, or to None while hidden."""

    def __init__(self, *actors):
        self.actors = actors

    def bodies(self, time_s):
        places = enumerate(actor(time_s) for actor in self.actors)
        return {index: body(hips_px=place) for index, place in places if place}

    def pose_tracker(self):
        return ScriptedPoseTracker(self)

    def detections(self, time_s, score=0.99):
        seen = self.bodies(time_s)
        xyxy = np.array([each.xyxy for each in seen.values()]).reshape(-1, 4)
        appearances = 0.2 + 0.8 * np.eye(len(self.actors))[list(seen)]
        appearances /= np.linalg.norm(appearances, axis=1, keepdims=True)
        return Detections(
            time_s,
            xyxy,
            np.full(len(seen), score),
            appearances,
            (),
            DetrDetector.thresholds,
        )

    def play(self, seconds, lag_s=0.0):
        """For each frame, the id that each visible actor has."""
        tracker, ids = PeopleTracker(self), []
        for index in range(seconds * 10):
            frame = Frame("", index, index / 10, IMAGE)
            for track in tracker.visible:
                track.follow(frame)
                track.show_life()
            if index % 5 == 0:
                tracker.correct(frame, self.detections(max(frame.time_s - lag_s, 0)))
            ids.append(
                {
                    actor: track.id
                    for actor, real in self.bodies(frame.time_s).items()
                    for track in tracker.visible
                    if boxes.iou(real.xyxy[None], track.body.xyxy[None]) > 0.9
                }
            )
        return ids, tracker


class ScriptedPoseTracker:
    def __init__(self, stage):
        self.stage = stage

    def find(self, image, time_s, xyxy):
        seen = self.stage.bodies(time_s)
        overlap = {i: boxes.iou(each.xyxy[None], xyxy[None]).item() for i, each in seen.items()}
        if max(overlap.values(), default=0) < 0.3:
            return None
        self.actor = max(overlap, key=overlap.get)
        return self.follow(image, time_s)

    def follow(self, image, time_s):
        seen = self.stage.bodies(time_s).get(self.actor)
        return seen and Pose(seen.landmarks_px, seen.visibility, seen.landmarks_hips_m)


def ids_of(actor, ids):
    return {frame[actor] for frame in ids if actor in frame}


def test_two_people_keep_their_ids_when_one_passes_behind_the_other():
    ids, _ = Stage(
        lambda t: (900 - 100 * t, 240),
        lambda t: None if 2.4 < t < 3.7 else (300 + 100 * t, 240),
    ).play(6)
    assert ids_of(0, ids) == {1} and ids_of(1, ids) == {2}
    assert ids[-1] == {0: 1, 1: 2}


def test_whoever_leaves_is_gone_by_the_next_keyframe_and_a_later_arrival_is_new():
    ids, _ = Stage(
        lambda t: (300, 240) if t < 1 else None, lambda t: (300, 240) if t > 6 else None
    ).play(8)
    assert ids[0] == {0: 1} and ids[-1] == {1: 2}
    assert Stage(lambda t: (300, 240) if t < 1.2 else None).play(2)[1].visible == []


@pytest.mark.parametrize(("back_s", "identity"), [(20, 1), (35, 2)])
def test_someone_who_comes_back_elsewhere_is_known_by_their_colours(back_s, identity):
    stage = Stage(lambda t: (200, 240) if t < 1 else (1100, 240) if t > back_s else None)
    assert stage.play(back_s + 2)[0][-1] == {0: identity}


def test_a_late_detection_is_brought_up_to_date_by_the_pose():
    ids, _ = Stage(lambda t: (200 + 200 * t, 240)).play(4, lag_s=0.3)
    assert all(frame == {0: 1} for frame in ids)


def test_a_weak_detection_continues_a_person_but_starts_none():
    stage = Stage(lambda t: (300, 240))
    tracker, frame = PeopleTracker(stage), Frame("", 0, 0.0, IMAGE)
    tracker.correct(frame, stage.detections(0, score=0.6))
    assert tracker.visible == []
    for time_s in range(6):
        score = 0.6 if time_s else 0.99
        tracker.correct(Frame("", 0, time_s, IMAGE), stage.detections(time_s, score))
    assert [track.id for track in tracker.visible] == [1]


@pytest.mark.parametrize(("detector", "started"), [(DetrDetector, 0), (YoloDetector, 1)])
def test_the_detectors_thresholds_decide_who_starts_a_track(detector, started):
    stage = Stage(lambda t: (300, 240))
    tracker, weak = PeopleTracker(stage), stage.detections(0, score=0.6)
    weak = replace(weak, thresholds=detector.thresholds)
    tracker.correct(Frame("", 0, 0.0, IMAGE), weak)
    assert len(tracker.visible) == started


def found(time_s, *objects):
    return Detections(time_s, np.empty((0, 4)), np.empty(0), np.empty((0, 0)), objects)


def test_a_held_object_follows_the_hand_and_the_rest_stay():
    before, after = body(), body(left_hand_m=(0.1, -0.6))
    hand, other_hand = before.hands_px
    things = [thing("cup", hand), thing("laptop", other_hand), thing("bottle", (50, 50))]
    tracker = ObjectTracker()
    tracker.correct(found(0, *things), [before])
    places = {o.name: boxes.centres(o.xyxy) for o in tracker.objects({1: after}, (640, 480))}
    assert places["cup"] == pytest.approx(after.hands_px[0])
    assert places["laptop"] == pytest.approx(other_hand)
    assert places["bottle"] == pytest.approx([50, 50])


def test_a_held_object_that_goes_unseen_fades_away():
    holder, tracker = body(), ObjectTracker()
    tracker.correct(found(0, thing("cup", holder.hands_px[0])), [holder])
    scores = []
    for time_s in (0.7, 1.4, 4):
        tracker.correct(found(time_s), [holder])
        scores.append([seen.score for seen in tracker.objects({1: holder}, (640, 480))])
    assert scores == [[pytest.approx(0.45)], [pytest.approx(0.225)], []]
