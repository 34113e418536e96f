"""Real people, our launch file and the real Nav2, wherever Nav2 and `ros2 launch` are installed.

Every scenario runs on pixel-free recordings. The first four also run from the footage itself.
"""

import os
import signal
import time
from math import pi
from pathlib import Path

import pytest

pytest.importorskip("launch_ros", reason="needs a ROS 2 installation with launch_ros")
pytest.importorskip("nav2_loopback_sim", reason="needs Nav2 and its loopback simulator")
pytest.importorskip("nav2_common", reason="needs Nav2's launch files")

import numpy as np
from action_msgs.msg import GoalStatus
from nav2_msgs.action import FollowWaypoints, NavigateThroughPoses, NavigateToPose
from nav2_msgs.srv import ClearEntireCostmap
from rcl_interfaces.srv import GetParameters

from graph import wait_until
from nav2_robot import KEEP_AWAY_M, TOP_SPEED_M_S, pose, start_robot
from office_cameras import footage_cameras, recorded_cameras

SLACK_M = 0.25
"""A disc follows its person in steps, and their measured position wavers."""


def finish(result):
    wait_until(result.done, "the end of the robot's task")
    assert result.result().status == GoalStatus.STATUS_SUCCEEDED
    return result.result().result


def go(robot, *to):
    return robot.send(NavigateToPose, "navigate_to_pose", pose=pose(*to))


@pytest.fixture
def robot(running):
    running.reset()
    yield running
    print(running.log)


class Scenarios:
    def test_the_robot_goes_around_a_caller_and_reaches_a_reader(self, robot):
        robot.place(8.5, 4, pi)
        caller = robot.show("corridor", "calling")
        wait_until(lambda: robot.cost_at(caller) == 100, "a closed area")
        reader = robot.show("sofa", "reading")
        robot.wait_for_log("(reading in Lounge) reached")

        straight = np.linspace(robot.track[0], robot.xy, 100)
        assert np.linalg.norm(straight - caller, axis=1).min() < KEEP_AWAY_M / 2, "not in the way"
        assert robot.nearest_m(caller) > KEEP_AWAY_M
        offset = reader - robot.xy
        assert np.linalg.norm(offset) == pytest.approx(1.2, abs=0.25 + SLACK_M)
        assert np.cos(robot.yaw_rad - np.arctan2(offset[1], offset[0])) > 0.8

    def test_the_robot_slows_near_a_worker_also_when_its_costmap_is_cleared(self, robot):
        worker = robot.show("desk", "working")
        robot.wait_for_log("Slow to 30% near")
        robot.place(worker[0] + 3, worker[1] - 0.6, pi)
        result = go(robot, worker[0], worker[1] - 0.6, pi)
        wait_until(lambda: np.linalg.norm(robot.xy - worker) < 1.1, "the slow area")
        for _ in range(3):
            robot.graph.call(
                ClearEntireCostmap, "/robot1/local_costmap/clear_entirely_local_costmap"
            )
            time.sleep(0.3)
        finish(result)

        commands = np.array(robot.speeds)
        near = commands[np.linalg.norm(commands[:, :2] - worker, axis=1) < 1.1, 2]
        assert near.max() == pytest.approx(0.3 * TOP_SPEED_M_S)
        assert commands[:, 2].max() == pytest.approx(TOP_SPEED_M_S)

    def test_a_robot_inside_a_keep_away_area_gets_out(self, robot):
        caller = robot.show("corridor", "calling")
        robot.place(caller[0] + 0.5, caller[1])
        wait_until(lambda: 85 < robot.cost_at(caller) < 100, "an area that is only costly")
        finish(go(robot, caller[0] + 2.2, caller[1]))
        wait_until(lambda: robot.cost_at(caller) == 100, "the area to close behind the robot")

    def test_a_caller_at_the_only_door_does_not_shut_the_robot_in(self, robot):
        robot.place(9.2, 6.3, -pi / 2)
        caller = robot.show("door", "calling")
        wait_until(lambda: 85 < robot.cost_at(caller) < 100, "an area that is only costly")
        finish(go(robot, 7.3, 3.5, pi))
        assert robot.nearest_m(caller) < KEEP_AWAY_M, "it had another way out"


class TestOnRecordings(Scenarios):
    @pytest.fixture(scope="class")
    @classmethod
    def running(cls, tmp_path_factory):
        with start_robot(tmp_path_factory.mktemp("nav2")) as robot:
            robot.cameras = recorded_cameras(robot.graph.probe, robot.graph.folder)
            yield robot

    def test_our_nodes_take_the_parents_parameters_and_nav2s_map(self, robot):
        names = ["use_sim_time", "stale_s"]
        answer = robot.graph.call(GetParameters, "/robot1/hoi/robot/get_parameters", names=names)
        assert (answer.values[0].bool_value, answer.values[1].double_value) == (True, 60)
        robot.launch.wait_for_text("take unexplored space (grey 205) for free floor")

    def test_a_distant_area_closes_and_opens(self, robot):
        robot.place(1, 4)
        caller = robot.show("door", "calling")
        wait_until(lambda: robot.cost_at(caller) == 100, "a closed area")
        robot.reset()
        wait_until(lambda: robot.cost_at(caller) < 50, "the area to open")

    @pytest.mark.parametrize(
        ("action_type", "action"),
        [(FollowWaypoints, "follow_waypoints"), (NavigateThroughPoses, "navigate_through_poses")],
    )
    def test_a_visit_waits_for_the_end_of_a_patrol(self, robot, action_type, action):
        waypoints = [(5.5, 3.5), (3.5, 3)]
        robot.place(7, 3, pi)
        patrol = robot.send(action_type, action, poses=[pose(*xy, pi) for xy in waypoints])
        robot.show("sofa", "reading")
        robot.wait_for_log(f"the robot is busy with {action}")
        assert not getattr(finish(patrol), "missed_waypoints", None)
        robot.wait_for_log("(reading in Lounge) reached")
        assert max(map(robot.nearest_m, waypoints)) < 0.75

    def test_a_rule_that_may_interrupt_ends_a_patrol(self, robot):
        robot.place(7.5, 2.5, pi)
        patrol = robot.send(FollowWaypoints, "follow_waypoints", poses=[pose(1, 4), pose(7, 4)])
        robot.show("kitchen", "reading")
        robot.wait_for_log("(reading in Kitchen) reached")
        assert patrol.result().status == GoalStatus.STATUS_CANCELED

    @pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGHUP])
    def test_nothing_of_ours_outlasts_our_process(self, robot, number):
        robot.place(11, 3.7, pi)
        caller = robot.show("corridor", "calling")
        robot.show("sofa", "reading")
        wait_until(
            lambda: robot.is_navigating and robot.cost_at(caller) == 100, "a goal and a mask"
        )
        [goal] = [
            key
            for key, status in robot.goal_statuses.items()
            if status == GoalStatus.STATUS_EXECUTING
        ]
        [ours] = [
            pid
            for pid in robot.launch.children()
            if b"hoi_bringup" in Path(f"/proc/{pid}/cmdline").read_bytes()
        ]
        os.kill(ours, number)
        robot.cameras.showing = ()
        wait_until(
            lambda: robot.goal_statuses[goal] == GoalStatus.STATUS_CANCELED, "a cancellation"
        )
        wait_until(lambda: robot.cost_at(caller) == 0, "the area to open")


class TestOnFootage(Scenarios):
    @pytest.fixture(scope="class")
    @classmethod
    def running(cls, tmp_path_factory, data):
        names = ["corridor", "sofa", "desk", "door"]
        with start_robot(tmp_path_factory.mktemp("nav2"), ",".join(names)) as robot:
            robot.cameras = footage_cameras(robot.graph.probe, data, names)
            yield robot
