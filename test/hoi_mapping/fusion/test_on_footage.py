"""Fusion behind the real detector, pose network and classifier."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

import fusion_accuracy as accuracy
from bag_writing import START_S, camera_messages, tf_message, write_bag
from hoi_bringup.site import load_site
from hoi_perception.geometry.transforms import Transform
from hoi_perception.sources.open import open_source

ALL = ("cam01", "cam02", "cam03", "cam04")


def hoi_run(*arguments, out, file):
    command = [sys.executable, "-m", "hoi_bringup", "run", *arguments, "--out", out]
    subprocess.run(command, check=True)
    return [json.loads(line) for line in (out / file).read_text().splitlines()]


@pytest.fixture(scope="module")
def one_person(data):
    return accuracy.perceive_site(data / "multiview/one_person/site.yaml")


def test_the_subject_and_the_bystander_each_keep_one_id(one_person):
    instants = accuracy.fuse(one_person)
    assert len(instants) == 100
    (cast,) = {tuple((each.id, each.cameras) for each in instant.people) for instant in instants}
    assert sorted(cameras for _, cameras in cast) == [ALL[:2], ALL]


def test_the_skeleton_matches_the_data_set_s_own_triangulation(one_person):
    subject = max(accuracy.fuse(one_person)[0].people, key=lambda person: len(person.cameras))
    left_hip_and_nose = np.array([[-1.40, 0.10, 0.88], [-1.24, -0.05, 1.52]])
    assert subject.landmarks_map[[23, 0]] == pytest.approx(left_hip_and_nose, abs=0.05)


def test_any_cameras_agree_on_the_position(one_person):
    pairs_m, singles_m = accuracy.agreement_m(one_person)
    assert max(pairs_m) < 0.10
    assert max(singles_m) < 0.35


def test_ids_last_through_a_hand_over(run, one_person):
    for index, views in enumerate(zip(*one_person, strict=True)):
        run.feed(*views[:2] * (index < 55), *views[2:] * (index >= 45))
    assert len(run.ids) == 2


def test_hoi_run_follows_three_people_through_four_cameras(data, tmp_path):
    site = data / "multiview/two_people/site.yaml"
    lines = hoi_run("--site", site, out=tmp_path, file="space.jsonl")
    assert len(lines) == 100
    (cast,) = {tuple((p["id"], tuple(p["cameras"])) for p in line["people"]) for line in lines}
    assert sorted(cameras for _, cameras in cast) == [ALL[:2], ALL, ALL]
    paths = np.array([[person["position"] for person in line["people"]] for line in lines])
    assert np.linalg.norm(np.diff(paths, axis=0), axis=-1).max() < 0.25


@pytest.mark.parametrize("holes", [0, 0.5])
def test_depth_places_both_people(data, holes):
    errors_m = accuracy.depth_errors_m(data / "rgbd", holes)
    assert errors_m.shape == (20, 2)
    assert np.abs(errors_m).max() < 0.10


def test_two_constructed_views_beat_the_better_one(data):
    hits = np.vstack(
        [accuracy.two_view_hits(data / f"clips/{clip}.mp4") for clip in accuracy.CLIPS]
    )
    first, second, fused = hits.mean(axis=0)
    assert fused >= max(first, second) + 0.08


def test_a_camera_that_pans_in_a_bag_is_placed_by_tf_at_each_stamp(data, one_person, tmp_path):
    """Rotating a camera only warps its image, so a fixed camera can stand in."""
    camera = load_site(data / "multiview/one_person/site.yaml").cameras["cam03"]
    with open_source(camera.source, camera) as source:
        frames = list(islice(source, 0, 60, 5))
    intrinsics = frames[0].intrinsics.for_size((544, 960))
    messages = []
    for index, frame in enumerate(frames):
        pan = cv2.Rodrigues(np.array([0, 0.2 * (frame.time_s - 0.5), 0]))[0]
        warp = intrinsics.matrix @ pan.T @ np.linalg.inv(frame.intrinsics.matrix)
        frames[index] = replace(
            frame, image=cv2.warpPerspective(frame.image, warp, intrinsics.size)
        )
        if index % 4 == 0 or index == len(frames) - 1:
            pose, stamp_s = (
                camera.pose.transform() @ Transform(pan, np.zeros(3)),
                START_S + frame.time_s,
            )
            tf = tf_message("map", "optical", pose.translation, pose.quaternion_xyzw, stamp_s)
            messages.append(("/tf", stamp_s, tf))
    bag = write_bag(tmp_path / "bag", [*messages, *camera_messages(frames, intrinsics=intrinsics)])
    lines = hoi_run(bag, out=tmp_path / "out", file="frames.jsonl")
    positions = np.array([line["people"][0]["position"] for line in lines])
    fixed = accuracy.path_near(accuracy.SUBJECT_XY, accuracy.fuse(one_person))[:60:5]
    across = camera.pose.transform().rotation[:, 0]
    assert np.abs((positions - fixed) @ across).max() < 0.1, "a fixed pose would be 0.3 m out"
    assert np.median(np.linalg.norm(positions - fixed, axis=1)) < 0.35
