from dataclasses import replace

import numpy as np
import pytest

from fused_people import room
from hoi_perception.geometry.landmarks import Landmark
from simulated_room import Actor, Camera, looking

LEGS = list(range(Landmark.LEFT_KNEE, len(Landmark)))
CALLING = {("calling", "cell phone"): 0.9}
WALL = (5, 0, 5.1, 6)
ON_THE_WALL = Actor(0, (5, 3), CALLING, size=0.5, floor_z=0.6, hidden=LEGS)


@pytest.fixture
def watch(recorder):
    def watch(actor_at, floor):
        run, camera = recorder(floor=floor), Camera("a", looking((5, 3, 0.8), (0, 3, 2.4)))
        for t in np.arange(0, 4, 0.2):
            run.together(camera.view(t, [actor_at(t)]))
        return run

    return watch


@pytest.mark.parametrize(
    ("figure", "floor"),
    [
        (ON_THE_WALL, room(WALL)),
        (replace(ON_THE_WALL, hidden=[], size=0.4, floor_z=1), room(WALL)),
        (replace(ON_THE_WALL, size=0.4, floor_z=2), None),
    ],
    ids=["screen", "whole figure", "high up, with no map"],
)
def test_a_picture_on_the_wall_is_nobody(watch, figure, floor):
    run = watch(lambda t: figure, floor)
    assert (run.ids, run.finish()) == (set(), [])
    assert run.instants[-1].coverage[0].dismissed_ids == (1,)


@pytest.mark.parametrize(
    ("actor", "obstacle"),
    [
        (Actor(0, (4.8, 3)), WALL),
        (Actor(0, (4.6, 3), size=0.55), WALL),
        (Actor(0, (4, 3), floor_z=0.8), WALL),
        (Actor(0, (5.5, 3), floor_z=-0.4, hidden=LEGS), (5, 0, 10, 6)),
        (Actor(0, (4.5, 3), floor_z=-0.75, hidden=LEGS), WALL),
        (Actor(0, (6.5, 3), hidden=LEGS), WALL),
        (Actor(0, (6, 3), size=0.6, hidden=LEGS), (4, 2, 5, 4)),
    ],
    ids=[
        "at the wall",
        "child",
        "on a stage",
        "on a sofa that is mapped as wall",
        "on the floor",
        "behind a counter",
        "child behind a table",
    ],
)
def test_people_stay(watch, actor, obstacle):
    assert all(instant.people for instant in watch(lambda t: actor, room(obstacle)).instants)


def test_a_child_who_climbs_stays(watch):
    run = watch(lambda t: Actor(0, (4.7, 3), size=0.55, floor_z=0.9 * (t > 1.5)), room(WALL))
    assert all(instant.people for instant in run.instants)
