from dataclasses import replace
from math import atan2

import cv2
import numpy as np
import pytest

from fused_people import person, room
from hoi_mapping.floor.grid import FREE, OCCUPIED, UNKNOWN, Raster
from hoi_mapping.floor.nav2_map import load_map, without_unexplored
from hoi_mapping.robot.goal import choose_goal
from hoi_mapping.robot.reachability import Disc, Reachability
from hoi_mapping.robot.rules import RuleActivation
from hoi_mapping.settings.robot import Rule


def goal_for(xy, floor, robot=None, avoid=(), heading_rad=None):
    rule, who = (
        Rule(do="approach", activity="working"),
        replace(person(1, xy), heading_rad=heading_rad),
    )
    activation = RuleActivation(rule, who, np.array(xy, dtype=float), None, "", 0, 0, 0)
    reach = floor if isinstance(floor, Reachability) else Reachability(floor, 0.22)
    return choose_goal(activation, reach, 0.15, avoid, robot and np.array(robot, dtype=float))


def test_the_goal_is_on_the_robots_side_and_faces_the_person():
    goal = goal_for((5, 3), room(), robot=(9, 3))
    assert (goal.x_m, goal.y_m, abs(goal.yaw_rad)) == pytest.approx((6.2, 3, np.pi))


def test_the_robot_does_not_come_from_behind():
    assert goal_for((5, 3), room(), robot=(9, 3), heading_rad=np.pi).x_m < 4.2


def test_the_goal_is_on_the_persons_side_of_a_wall():
    assert goal_for((4.9, 1), room((5, 0, 5.05, 5)), robot=(9, 1)).x_m < 5


def test_a_thin_diagonal_wall_is_a_wall():
    floor = room()
    cv2.line(floor.cells, (0, 0), (119, 119), OCCUPIED, 1, cv2.LINE_8)
    for x in np.linspace(2, 4, 21):
        goal = goal_for((x, x + 0.2), floor, avoid=[Disc(x - 1, x + 1, 0.8)])
        assert goal is None or goal.y_m > goal.x_m


def test_someone_on_a_mapped_chair_is_approached():
    assert goal_for((5, 3), room((4.7, 2.7, 5.3, 3.3))) is not None


def test_a_goal_keeps_out_of_other_peoples_way():
    goal = goal_for((5, 3), room(), robot=(9, 3), avoid=[Disc(6.2, 3, 0.5)])
    assert np.linalg.norm(goal.xy_map - (6.2, 3)) > 0.85


def test_no_goal_in_unknown_space_off_the_map_or_behind_a_shut_door():
    unexplored = room()
    unexplored.cells[:, :160] = UNKNOWN
    assert goal_for((3, 3), unexplored) is None
    assert goal_for((30, 3), room()) is None
    assert goal_for((2, 3), room((5, 0, 5.1, 6)), robot=(9, 3)) is None


def test_unexplored_space_that_a_map_topic_shows_as_free_gets_no_goal():
    hall = room((5, 0.05, 5.05, 2), (5, 4, 5.05, 6))
    hall.cells[:, 101:] = FREE  # The scan ended at an open door.
    assert goal_for((5.2, 3), hall, robot=(2, 3), heading_rad=0).x_m > 6
    assert goal_for((5.2, 3), without_unexplored(hall), robot=(2, 3), heading_rad=0).x_m < 5
    for sound in (room(), Raster(hall.grid, np.zeros_like(hall.cells))):
        assert without_unexplored(sound) is sound


@pytest.mark.parametrize("name", ["depot", "tb3_sandbox"])
def test_goals_on_real_maps_keep_every_promise(data, name):
    floor = load_map(data / f"maps/{name}.yaml")
    reach = Reachability(floor, 0.22)
    free, blocked = (
        floor.grid.to_map(np.argwhere(cells)[:, ::-1] + 0.5)
        for cells in (floor.cells == FREE, floor.cells != FREE)
    )
    places = np.random.default_rng(0).choice(free, 40)
    goals = [(xy, goal) for xy in places if (goal := goal_for(xy, reach))]
    assert len(goals) >= 35
    for xy, goal in goals:
        offset = xy - goal.xy_map
        assert 1.2 - 1e-6 <= np.linalg.norm(offset) <= 1.8 + 1e-6
        assert np.cos(goal.yaw_rad - atan2(*offset[::-1])) == pytest.approx(1)
        assert np.linalg.norm(blocked - goal.xy_map, axis=1).min() >= 0.37
