from dataclasses import replace

import numpy as np
import pytest

from simulated_room import Actor, looking


def pacing(time_s, name=0, y_m=0.0):
    return Actor(name, (1.5 * np.sin(0.6 * time_s), y_m))


@pytest.mark.parametrize(("count", "blamed"), [(2, ["a", "b"]), (4, ["b"])])
def test_a_knocked_camera_is_named_until_it_is_put_right(run, cameras, count, blamed):
    def watch(times_s, pose_of_b):
        for time_s in times_s:
            a, b, *others = (camera.view(time_s, [pacing(time_s)]) for camera in cameras[:count])
            people = run.together(a, replace(b, pose=pose_of_b), *others)
        return len(people), run.fusion.warnings()

    people, warnings = watch(
        np.arange(0, 10, 0.1), looking((1, 1, 0.5), cameras[1].pose.translation)
    )
    assert (people, sorted(warnings)) == (2, blamed)
    assert "hoi calibrate" in warnings["b"]
    assert watch(np.arange(10, 13, 0.1), cameras[1].pose) == (1, {})


def test_people_who_walk_together_under_good_cameras_raise_no_doubt(run, cameras):
    for time_s in np.arange(0, 12, 0.1):
        group = [pacing(time_s, name, y_m=name) for name in range(3)]
        run.together(*(camera.view(time_s, group) for camera in cameras))
    assert run.fusion.warnings() == {}


@pytest.mark.parametrize(
    "neighbour", [lambda _: Actor(1, (0, 2)), lambda time_s: pacing(1.7 * time_s, 1, y_m=2)]
)
def test_neighbours_behind_a_wall_raise_no_doubt(run, cameras, neighbour):
    for time_s in np.arange(0, 60, 0.1):
        run.together(
            cameras[0].view(time_s, [pacing(time_s)]), cameras[2].view(time_s, [neighbour(time_s)])
        )
        assert run.fusion.warnings() == {}
