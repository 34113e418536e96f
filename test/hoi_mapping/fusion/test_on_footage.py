"""Fusion behind the real detector, pose network and classifier."""

import json
import subprocess
import sys

import numpy as np
import pytest

import fusion_accuracy as accuracy

ALL = ("cam01", "cam02", "cam03", "cam04")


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
    command = [sys.executable, "-m", "hoi_bringup", "run", "--site", site, "--out", tmp_path]
    subprocess.run(command, check=True)
    lines = [json.loads(line) for line in (tmp_path / "space.jsonl").read_text().splitlines()]
    assert len(lines) == 100
    (cast,) = {tuple((p["id"], tuple(p["cameras"])) for p in line["people"]) for line in lines}
    assert sorted(cameras for _, cameras in cast) == [ALL[:2], ALL, ALL]
    paths = np.array([[person["position"] for person in line["people"]] for line in lines])
    assert np.linalg.norm(np.diff(paths, axis=0), axis=-1).max() < 0.25


@pytest.mark.parametrize("holes", [0, 0.5])
def test_depth_places_both_figures(data, holes):
    errors_m = accuracy.depth_errors_m(data / "rgbd", holes)
    assert errors_m.shape == (20, 2)
    assert np.abs(errors_m).max() < 0.10


def test_two_constructed_views_beat_the_better_one(data):
    hits = np.vstack(
        [accuracy.two_view_hits(data / f"clips/{clip}.mp4") for clip in accuracy.CLIPS]
    )
    first, second, fused = hits.mean(axis=0)
    assert fused >= max(first, second) + 0.08
