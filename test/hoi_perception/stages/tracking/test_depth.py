"""On a drawn depth image: a person 3 m away, with a wall behind it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from hoi_perception.geometry.landmarks import BONES, HIPS, SHOULDERS, Landmark
from hoi_perception.records import Bodies, ObjectDetection
from hoi_perception.stages.features.depth import distances_3d_m, is_out_of_reach
from hoi_perception.stages.tracking.depth import add_depth
from simulated_room import INTRINSICS, Actor, Camera, looking

POSE = looking((0, 0, 1), (3, 0, 1))
ACTOR = Actor(0, (0, 0))
POINTS_M = POSE.inverse().apply(ACTOR.landmarks_map)
BODY = Camera("rgbd", POSE, noise_px=0).view(0, [ACTOR]).interactions.people[0].body
HAND = Landmark.RIGHT_INDEX
CUP = ObjectDetection(
    "cup", 0.9, np.add.outer([-14, 14], BODY.landmarks_px[HAND] - (14, 0)).ravel()
)


def depth_image(cup_m=POINTS_M[HAND, 2]):
    depth_m = np.full(INTRINSICS.size[::-1], 4.0, np.float32)
    x0, y0, x1, y1 = CUP.xyxy.astype(int)
    pixels = BODY.landmarks_px.round().astype(np.int32)
    cv2.fillConvexPoly(depth_m, pixels[SHOULDERS + HIPS[::-1]], 3.0)
    for start, end in BONES:
        cv2.line(depth_m, pixels[start], pixels[end], POINTS_M[[start, end], 2].mean(), 14)
    for index in np.argsort(-POINTS_M[:, 2]):
        cv2.circle(depth_m, pixels[index], 7, POINTS_M[index, 2], -1)
    depth_m[y0:y1, x0 : x1 - 7] = cup_m
    return depth_m


def measure(depth_m, body=BODY):
    bodies = add_depth(
        Bodies(0, INTRINSICS.size, (body,), np.empty((1, 0)), "", (CUP,)), depth_m, INTRINSICS
    )
    return bodies.people[0], bodies.objects[0]


@pytest.mark.parametrize("holes", [0, 0.5])
def test_holes_and_the_wall_move_nothing(holes):
    depth_m, random = depth_image(), np.random.default_rng(0)
    lost = random.random(depth_m.shape) < holes
    depth_m[lost] = random.choice([0, np.nan, np.inf, -np.inf], lost.sum())
    body, cup = measure(depth_m)
    errors_m = np.linalg.norm(body.landmarks_camera_m - POINTS_M, axis=1)
    assert errors_m[SHOULDERS + HIPS].max() < 0.02
    assert errors_m.max() < 0.21, "a landmark may take the depth of one that covers it, no more"
    assert cup.centre_camera_m[2] == pytest.approx(POINTS_M[HAND, 2], abs=0.01)


def test_neither_a_desk_in_front_nor_the_wall_is_taken_for_the_body():
    depth_m = depth_image()
    depth_m[int(BODY.landmarks_px[HIPS, 1].min()) - 10 :] = 2.2
    pixels = BODY.landmarks_px.copy()
    pixels[Landmark.LEFT_ELBOW] += (60, 0)
    body, _ = measure(depth_m, replace(BODY, landmarks_px=pixels))
    assert np.isnan(body.landmarks_camera_m[[*HIPS, Landmark.LEFT_ELBOW]]).all()
    assert body.landmarks_camera_m[SHOULDERS, 2] == pytest.approx(3, abs=0.02)


def test_with_no_valid_pixel_nothing_is_known_or_rejected():
    body, cup = measure(np.zeros_like(depth_image()))
    assert np.isnan(body.landmarks_camera_m).all()
    assert cup.centre_camera_m is None
    assert distances_3d_m(body, cup) is None
    assert not is_out_of_reach(body, cup)


def test_a_person_with_no_pose_is_measured_by_their_box():
    body, _ = measure(depth_image(), replace(BODY, visibility=np.zeros(33)))
    assert body.landmarks_camera_m[HIPS, 2] == pytest.approx(3, abs=0.1)


def test_distances_to_the_object_cover_hidden_landmarks_too():
    visibility = np.where(np.arange(33) >= Landmark.LEFT_KNEE, 0, BODY.visibility)
    body, cup = measure(depth_image(), replace(BODY, visibility=visibility))
    expected_m = np.linalg.norm(POINTS_M - cup.centre_camera_m, axis=1)
    assert distances_3d_m(body, cup) == pytest.approx(expected_m, abs=0.15)


@pytest.mark.parametrize("hand_has_depth", [True, False])
@pytest.mark.parametrize(
    ("cup_m", "rejected"), [(2.7, False), (2.5, False), (3.95, True), (1.5, True)]
)
def test_an_object_that_only_overlaps_the_hand_is_rejected(cup_m, rejected, hand_has_depth):
    body, cup = measure(depth_image(cup_m))
    if not hand_has_depth:
        body.landmarks_camera_m[Landmark.LEFT_WRIST : Landmark.LEFT_HIP] = np.nan
    assert is_out_of_reach(body, cup) == rejected
