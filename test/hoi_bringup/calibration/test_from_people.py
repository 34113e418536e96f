"""Cameras that place themselves, in simulated rooms and on real footage."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import self_calibration as benchmark
from hoi_bringup.calibration.from_people import calibrate
from hoi_bringup.calibration.from_people.alone import Scale
from hoi_bringup.calibration.from_people.placing import place_cameras
from hoi_bringup.calibration.from_people.watching import watch
from hoi_bringup.commands.calibrate import command
from hoi_bringup.site import Camera, Site, load_site
from hoi_perception.util.errors import UserError
from simulated_walk import FIGURE_HEIGHT_M, film, random_camera, walk


@pytest.fixture(scope="module")
def room():
    """Cameras a and b see one walker; c sees someone else at the same time."""
    random = np.random.default_rng(0)
    ours, another = (walk(random, 15, FIGURE_HEIGHT_M) for _ in range(2))
    cameras = {name: random_camera(random, corner) for corner, name in enumerate("abc")}
    footage = {
        name: film(random, another if name == "c" else ours, *camera, walls=True)
        for name, camera in cameras.items()
    }
    return SimpleNamespace(footage=footage, cameras=cameras, walkers=ours)


@pytest.mark.parametrize("walls", [True, False])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_walk_gives_floor_distances_within_a_tenth_and_the_stated_error(seed, walls):
    true, stated = benchmark.simulated_errors(seed, walls, height_is_given=False)
    assert true < min(0.1, stated)


def test_a_given_height_sets_the_scale(room):
    def placed(scale):
        return place_cameras(room.footage, ["a"], scale=scale).placed["a"].pose.translation

    true_m = room.cameras["a"][1].translation[2]
    assert placed(Scale(person_height_m=FIGURE_HEIGHT_M / 2))[2] == pytest.approx(true_m / 2, 0.04)
    assert placed(Scale(camera_height_m=2.5)).tolist() == [0, 0, 2.5]


def test_only_cameras_that_saw_the_same_walker_share_a_frame(room):
    layout = place_cameras(room.footage, "abc")
    found, true = [layout.placed[n].pose for n in "ab"], [room.cameras[n][1] for n in "ab"]
    metres, degrees = benchmark.pair_errors(found, true)
    assert (metres < 0.3, degrees < 3) == (True, True)
    assert (list(layout.joins), layout.set_aside) == (["b"], ["c"])
    assert layout.placed["c"].pose.translation[0] > 25


def test_two_points_put_those_that_share_a_walker_on_the_map(room):
    (intrinsics, pose), floor = room.cameras["a"], np.array([[3.5, 3, 0], [6, 4.5, 0]])
    points = np.hstack([intrinsics.project(pose.inverse().apply(floor)), floor[:, :2]])
    layout = place_cameras(room.footage, "abc", tie_points=points, has_map=True)
    for name in "ab":
        true = room.cameras[name][1].translation
        assert layout.placed[name].pose.translation == pytest.approx(true, abs=0.3)
    assert "must be tied" in layout.refused["c"]


def test_footage_that_cannot_decide_is_refused(room):
    random = np.random.default_rng(0)
    standing = [replace(room.walkers[0], posture="standing")] * 50
    shaken = [np.roll(room.footage["a"].stills[0], 30 * n, axis=1) for n in range(5)]
    footage = {
        "bare": film(random, standing, *room.cameras["a"], walls=False),
        "empty": replace(room.footage["a"], samples=[]),
        "panning": replace(room.footage["a"], stills=shaken),
    }
    refused = place_cameras(footage, list(footage)).refused
    assert "cannot decide" in refused["bare"]
    assert "nobody stood or walked" in refused["empty"]
    assert "the camera moves" in refused["panning"]


@pytest.fixture(scope="module")
def lab(data):
    site = load_site(data / "multiview/one_person/site.yaml")
    site = site.model_copy(update={"cameras": {n: site.cameras[n] for n in ("cam01", "cam04")}})
    return site, watch(site)


@pytest.mark.parametrize("with_intrinsics", [True, False])
def test_real_cameras_against_their_true_poses(lab, with_intrinsics):
    site, footage = lab
    poses = {name: camera.pose.transform() for name, camera in site.cameras.items()}
    alone, together = benchmark.real_errors(footage, poses, with_intrinsics)
    assert (alone < (1.5, 0.08, 0.1)).all()
    assert (together < (0.3, 5)).all()


def test_a_fit_that_puts_two_cameras_in_one_spot_is_not_taken(data):
    site = load_site(data / "multiview/two_people/site.yaml")
    site = site.model_copy(update={"cameras": {n: site.cameras[n] for n in ("cam01", "cam02")}})
    placed = place_cameras(watch(site), list(site.cameras)).placed
    found = [placed[name].pose for name in site.cameras]
    assert benchmark.pair_errors(found, [c.pose.transform() for c in site.cameras.values()])[1] < 5


def test_a_level_camera_that_faces_a_wall_needs_more_than_a_walk_across_it(data):
    site = Site(cameras={"a": Camera(source=str(data / "clips/subject1_adl10.mp4"))})
    assert "cannot decide" in place_cameras(watch(site), ["a"]).refused["a"]


def test_the_command_places_one_camera_and_then_another_in_its_frame(
    lab, tmp_path, monkeypatch, capsys
):
    true, footage = lab
    monkeypatch.setattr(calibrate, "watch", lambda site, _: {n: footage[n] for n in site.cameras})
    site = tmp_path / "site.yaml"
    entries = (
        f"  {name}:\n    source: {each.source}\n    calibration: {each.calibration}\n"
        for name, each in true.cameras.items()
    )
    site.write_text("# Lab\ncameras:\n" + "".join(entries))
    for name in true.cameras:
        command(site, name, from_people=True, out=tmp_path)
    assert re.search(r"Error: up to 1\.\d°.*in the frame of cam01", capsys.readouterr().out, re.S)
    found = load_site(site)
    assert found.cameras["cam01"].pose.xyz[:2] == (0, 0)
    poses = ([c.pose.transform() for c in each.cameras.values()] for each in (found, true))
    assert benchmark.pair_errors(*poses)[0] < 0.3
    assert site.read_text().startswith("# Lab")
    assert (tmp_path / "cam04-floor.png").exists()
    with pytest.raises(UserError, match="--overwrite"):
        command(site, "cam01", from_people=True)
