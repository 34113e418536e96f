from dataclasses import replace

import numpy as np
import pytest

from hoi_mapping.floor.sight import ZoneSamples, seen_floor
from hoi_mapping.floor.zones import contains
from hoi_perception.geometry.turns import Turn
from simulated_room import INTRINSICS, Camera, looking


@pytest.mark.parametrize(
    ("at", "start"),
    [((3, 0, 0.5), (0, 0, 2.5)), ((3, 1, 1), (0, 0, 1)), ((0.01, 0, 0), (0, 0, 4))],
    ids=["on a wall", "level", "on the ceiling"],
)
def test_the_footprint_is_where_a_torso_is_in_view(run, at, start):
    pose, lens = looking(at, start), replace(INTRINSICS, distortion=np.zeros(5))
    run.together(Camera("a", pose, lens).view(0, []))
    (coverage,) = run.instants[-1].coverage
    xy = np.random.default_rng(0).uniform(-7, 7, (2000, 2))
    in_view = np.zeros(len(xy), bool)
    corner = lens.rays(np.array([[0.0, 360], [640, 0]])).diagonal()
    for height_m in (0.7, 1, 1.3):
        points = pose.inverse().apply(np.column_stack([xy, np.full(len(xy), height_m)]))
        in_view |= (np.abs(points[:, :2]) < -corner * points[:, 2:]).all(axis=1)
    covered = contains(coverage.footprint_map.tolist(), xy)
    assert (covered & in_view).sum() > 0.95 * (covered | in_view).sum()
    assert coverage.position_map == pytest.approx(start)


def test_only_live_and_placed_cameras_cover_anything(run, cameras):
    upward = Camera("up", looking((0.1, 0, 5), (0, 0, 2)))
    views = cameras[0].view(0, []), cameras[1].view(0, [], False), upward.view(0, [])
    run.together(*views)
    assert {c.camera: len(c.footprint_map) > 0 for c in run.instants[-1].coverage} == {
        "a": True,
        "up": False,
    }
    for t in range(1, 5):
        run.together(cameras[1].view(t, [], False))
    assert (run.instants[-1].cameras, run.instants[-1].coverage) == (("b",), ())


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize("unit", ["pixels", "fractions"])
def test_the_floor_behind_an_ignored_polygon_is_not_watched(run, turns, unit):
    pose = looking((3, 0, 0.5), (0, 0, 2.5))
    zones = {
        name: ((x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1))
        for name, (x, y) in {"private": (3, -0.5), "beside": (3, 1), "behind": (5, -0.5)}.items()
    }
    around = np.array([(2.8, -0.7, 1), (4.2, -0.7, 1), (4.2, 0.7, 1), (2.8, 0.7, 1)])
    turn = Turn(turns, INTRINSICS.size)
    corners = turn.points(INTRINSICS.project(pose.inverse().apply(around)))
    polygon = tuple(map(tuple, corners / (turn.size if unit == "fractions" else 1)))
    view = Camera("a", pose).view(0, [])
    turned = replace(view.interactions, quarter_turns=turns)
    run.together(replace(view, interactions=turned, ignore=(polygon,)))
    (coverage,) = run.instants[-1].coverage
    samples = ZoneSamples(zones)
    seen = seen_floor(coverage.position_map, coverage.footprint_map, None)
    assert samples.shares([samples.in_view(seen)]) == pytest.approx([0, 1, 1], abs=0.03)


def test_a_camera_that_ignores_everything_watches_nothing(run, cameras):
    run.together(replace(cameras[0].view(0, []), ignore=(((0, 0), (1, 0), (1, 1), (0, 1)),)))
    (coverage,) = run.instants[-1].coverage
    assert len(coverage.footprint_map) == 0
