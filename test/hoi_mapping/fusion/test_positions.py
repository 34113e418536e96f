from dataclasses import replace

import numpy as np
import pytest

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.landmarks import HIPS, Landmark
from hoi_perception.geometry.transforms import Transform
from simulated_room import INTRINSICS, Actor, Camera, looking

LEGS = list(range(Landmark.LEFT_HIP, len(Landmark)))


def error_m(person, actor):
    assert person.position_map[2] == 0
    return np.linalg.norm(person.position_map[:2] - actor.xy)


def with_body(view, **changes):
    (person,) = view.interactions.people
    person = replace(person, body=replace(person.body, **changes))
    return replace(view, interactions=replace(view.interactions, people=(person,)))


@pytest.mark.parametrize(
    ("actor", "within_m"),
    [
        (Actor(0, (0, 0)), 0.1),
        (Actor(0, (-4, 1.5)), 0.1),
        (Actor(0, (0, 0), size=0.88), 0.25),
        (Actor(0, (0, 0), size=0.55), 0.25),
        (Actor(0, (0, 0), size=0.8, hidden=list(range(Landmark.LEFT_KNEE))), 0.15),
        (Actor(0, (0, 0), hidden=LEGS), 0.25),
        (Actor(0, (0, 0), floor_z=0.8), 0.25),
    ],
    ids=[
        "feet",
        "distorted edge",
        "short person",
        "child",
        "legs alone",
        "behind a desk",
        "on a stage",
    ],
)
def test_one_view(run, cameras, actor, within_m):
    (person,) = run.together(cameras[0].view(0, [actor]))
    assert error_m(person, actor) < within_m


def test_better_evidence_gives_a_smaller_sigma_that_covers_the_error(recorder, cameras):
    tall = Actor(0, (0, 1), size=1.1)
    points_m = cameras[0].pose.inverse().apply(tall.landmarks_map)
    evidence = [
        [cameras[0].view(0, [replace(tall, hidden=LEGS)])],
        [cameras[0].view(0, [tall])],
        [with_body(cameras[0].view(0, [tall]), landmarks_camera_m=points_m)],
        [camera.view(0, [tall]) for camera in cameras],
    ]
    people = [recorder().together(*views)[0] for views in evidence]
    sigmas_m = [person.position_sigma_m for person in people]
    assert sigmas_m == sorted(sigmas_m, reverse=True)
    assert all(error_m(person, tall) < person.position_sigma_m for person in people)
    assert max(error_m(person, tall) for person in people[2:]) < 0.05


def test_depth_places_someone_whose_hips_a_desk_hides(run, cameras):
    child = Actor(0, (-2, -2), size=0.8, hidden=LEGS)
    points_m = cameras[0].pose.inverse().apply(child.landmarks_map)
    points_m[LEGS] = np.nan
    (person,) = run.together(with_body(cameras[0].view(0, [child]), landmarks_camera_m=points_m))
    assert error_m(person, child) < 0.1


def test_depth_with_no_valid_pixel_falls_back_on_the_image(run, cameras):
    actor = Actor(0, (0, 0))
    view = with_body(cameras[0].view(0, [actor]), landmarks_camera_m=np.full((33, 3), np.nan))
    assert error_m(run.together(view)[0], actor) < 0.1


def test_a_person_with_no_pose_is_placed_by_their_box(run, cameras):
    actor = Actor(0, (0, 0))
    nothing = {"landmarks_px": np.zeros((33, 2)), "landmarks_hips_m": np.zeros((33, 3))}
    view = with_body(cameras[0].view(0, [actor]), visibility=np.zeros(33), **nothing)
    (person,) = run.together(view)
    assert error_m(person, actor) < 0.4
    assert np.isnan(person.landmarks_map).all()


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_box_of_legs_stands_on_its_lower_end_however_the_camera_is_rolled(run, quarter_turns):
    actor = Actor(0, (0, 0))
    roll = np.linalg.matrix_power([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]], quarter_turns)
    pose = looking((0, 0, 0), (-3, -1, 2)) @ Transform(roll, np.zeros(3))
    lens = Intrinsics(
        (400, 400), np.array([[1200.0, 0, 200], [0, 1200, 200], [0, 0, 1]]), np.zeros(5)
    )
    view = replace(Camera("a", pose).view(0, [actor]), intrinsics=lens)
    pixels = lens.project(pose.inverse().apply(actor.landmarks_map)).clip(0, 400)
    view = with_body(view, visibility=np.zeros(33), xyxy=np.append(pixels.min(0), pixels.max(0)))
    view = replace(view, interactions=replace(view.interactions, image_size=lens.size))
    assert error_m(run.together(view)[0], actor) < 0.2


def test_a_child_keeps_their_size_behind_a_desk(run, cameras):
    for time_s in np.arange(0, 3, 0.1):
        child = Actor(0, (0, 0), size=0.6, hidden=LEGS * bool(time_s > 1))
        assert error_m(run.together(cameras[0].view(time_s, [child]))[0], child) < 0.4


def test_cameras_that_face_each_other(run, cameras):
    actor = Actor(0, (0, 0), size=0.9)
    level = [Camera(str(x), looking((0, 0, 0.81), (x, 0, 0.81))) for x in (-4, 4)]
    (person,) = run.together(*(camera.view(0, [actor]) for camera in level))
    assert error_m(person, actor) < 0.15


def test_a_camera_on_a_moving_robot(run):
    actor, camera = Actor(0, (0, 0)), Camera("robot", Transform.identity())
    for time_s in np.arange(0, 3, 0.2):
        camera.pose = looking((time_s / 3, 0, 0.9), (time_s - 2, -3, 1.2))
        assert error_m(run.together(camera.view(time_s, [actor]))[0], actor) < 0.1


@pytest.mark.parametrize(("count", "within_m"), [(1, 0.15), (2, 0.06)])
def test_skeleton_and_object_in_map(run, cameras, count, within_m):
    actor = Actor(0, (1, -1), {("drinking", "cup"): 0.9}, hidden=[Landmark.LEFT_ELBOW])
    for time_s in np.arange(0, 1, 0.1):
        (person,) = run.together(*(camera.view(time_s, [actor]) for camera in cameras[:count]))
    errors_m = np.linalg.norm(person.landmarks_map - actor.landmarks_map, axis=1)
    assert np.flatnonzero(np.isnan(errors_m)).tolist() == actor.hidden
    assert np.nanmedian(errors_m) < within_m
    hand = actor.landmarks_map[Landmark.RIGHT_INDEX]
    assert person.interactions[0].object_position_map == pytest.approx(hand, abs=within_m)
    assert person.landmarks_map[HIPS, 2] == pytest.approx(0.9, abs=within_m)


def test_each_camera_s_people_get_the_fused_position(run, cameras):
    actors = [Actor(0, (-1, 0)), Actor(1, (1, 0))]
    run.together(cameras[0].view(0, actors), cameras[1].view(0, actors[::-1]))
    seen = run.instants[-1].seen_by("b")
    assert [seen[own].position_map[0] for own in (1, 2)] == pytest.approx([1, -1], abs=0.05)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"intrinsics": None}, "no calibration"),
        ({"pose": None}, "no pose"),
        ({"intrinsics": replace(INTRINSICS, size=(640, 480))}, "640x480"),
    ],
)
def test_without_geometry_recognition_goes_on_and_says_why(run, cameras, change, reason):
    view = cameras[0].view(0, [Actor(0, (0, 0), {("reading", "book"): 0.9})])
    (person,) = run.together(replace(view, **change))
    assert (person.position_map, person.position_sigma_m, person.landmarks_map) == (None,) * 3
    assert person.reported[0].verb == "reading"
    assert reason in run.fusion.warnings()["a"]


def test_a_body_frame_given_as_the_optical_one_is_noticed(run, cameras):
    run.together(replace(cameras[0].view(0, [Actor(0, (0, 0))]), pose=Transform.identity()))
    assert "ceiling" in run.fusion.warnings()["a"]
