import json
import signal
from itertools import count

import pytest

pytest.importorskip("rclpy")

import numpy as np
import yaml
from nav2_msgs.action import NavigateToPose
from nav2_msgs.msg import CostmapFilterInfo, SpeedLimit
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from fused_people import cell_at, person, record_morning, room
from fusion_feed import CONFIG, OFFICE_MAP, Feed
from graph import wait_until
from hoi_mapping.nodes.messages.conversions import encode_transforms
from hoi_mapping.nodes.messages.rasters import decode_raster, encode_raster
from hoi_mapping.nodes.robot_node import RobotNode
from hoi_perception.geometry.transforms import Transform
from hoi_perception.nodes.base.pubsub import LATCHED

RULES = [
    {"do": "keep_away", "activity": "calling"},
    {"do": "slow_down", "activity": "working"},
    {"do": "approach", "activity": "working"},
]
WORKER, CALLER = person(1, (2, 4), "working"), person(2, (7, 3), "calling")


class Nav2:
    """A NavigateToPose server whose goals go on until the test ends them."""

    def __init__(self, node, namespace=""):
        self.goals, self.cancelled, self.answer = [], [], GoalResponse.ACCEPT
        self._server = ActionServer(
            node,
            NavigateToPose,
            f"{namespace}/navigate_to_pose",
            self._abort,
            goal_callback=lambda _: self.answer,
            handle_accepted_callback=self._accept,
            cancel_callback=lambda goal: self.cancelled.append(goal) or CancelResponse.ACCEPT,
        )

    def _accept(self, goal):
        self._server._handle.publish_status()  # As Nav2 does; rclpy waits for a change.
        self.goals.append(goal)

    def _abort(self, goal):
        goal.abort()
        return NavigateToPose.Result(error_code=208, error_msg="no path")


def start(graph, namespace="/hoi", **values):
    values = {"rules": RULES, "stale_s": 60} | values
    assert graph.host(RobotNode(values, namespace=namespace, context=graph.context))


def place_robot(graph, namespace, xy, frame="map"):
    """Its clock is decades behind ours."""
    publisher = graph.probe.create_publisher(TFMessage, f"{namespace}/tf", 10)
    poses, times_s = {"base_link": Transform(np.eye(3), np.array([*xy, 0.0]))}, count(1, 0.1)
    graph.probe.create_timer(
        0.1, lambda: publisher.publish(encode_transforms(poses, next(times_s), frame))
    )


def reports(statuses, text):
    wait_until(lambda: text in getattr(statuses.get("/hoi/robot"), "message", ""), text)


def latest_cell(masks, xy):
    return cell_at(decode_raster(masks[-1]), xy) if masks else None


def test_the_overlay_leads_a_late_nav2_to_masks_laid_out_as_its_map(graph):
    floor = encode_raster(room(), graph.probe)
    publisher = graph.probe.create_publisher(OccupancyGrid, "/map", LATCHED)
    publisher.publish(OccupancyGrid())
    start(graph)
    Feed(graph, WORKER, CALLER)
    publisher.publish(floor)
    overlay = yaml.safe_load((CONFIG / "nav2_overlay.yaml").read_text())
    costmap = overlay["local_costmap"]["local_costmap"]["ros__parameters"]
    found = {}
    for name, xy in zip(costmap["filters"], [(7, 3), (2, 4)], strict=True):
        infos = graph.collect(CostmapFilterInfo, costmap[name]["filter_info_topic"], LATCHED)
        [info] = wait_until(infos.copy, name)
        masks = graph.collect(OccupancyGrid, info.filter_mask_topic, LATCHED)
        wait_until(
            lambda masks=masks, xy=xy: (
                (latest_cell(masks, xy) or 0) > 0 and decode_raster(masks[-1]).grid == room().grid
            ),
            "a mask",
        )
        assert masks[-1].header.frame_id == "map"
        assert (info.base, info.multiplier) == (0, 1), "what a cleared filter assumes"
        found[costmap[name]["plugin"]] = info.type, latest_cell(masks, xy)
    assert found == {
        "nav2_costmap_2d::KeepoutFilter": (0, 99),  # Not closed: TF has no robot.
        "nav2_costmap_2d::SpeedFilter": (1, 30),
    }


def test_an_absent_server_a_rejection_and_an_abort_are_reported(graph):
    statuses, markers = graph.statuses(), graph.collect(MarkerArray, "/hoi/markers/goal")

    def has_arrow():
        return "goal" in {each.ns for each in markers[-1].markers}

    start(graph, map=OFFICE_MAP)
    feed = Feed(graph, WORKER)
    reports(statuses, "no NavigateToPose server")
    feed.present = ()
    wait_until(lambda: "server" not in statuses["/hoi/robot"].message, "the person to leave")
    nav2 = Nav2(graph.probe)
    nav2.answer, feed.present = GoalResponse.REJECT, (WORKER,)
    reports(statuses, "rejected")
    nav2.answer = GoalResponse.ACCEPT
    [goal] = wait_until(nav2.goals.copy, "a goal")
    assert goal.request.pose.header.frame_id == "map"
    wait_until(lambda: markers and has_arrow(), "the arrow")
    goal.execute()
    reports(statuses, "aborted: error 208 no path")
    wait_until(lambda: not has_arrow(), "the arrow to go")
    assert len(nav2.goals) == 1


def test_a_timeout_cancels_the_goal_and_then_clears_the_masks(graph):
    nav2, masks = Nav2(graph.probe), graph.collect(OccupancyGrid, "/keepout_filter_mask", LATCHED)
    start(graph, map=OFFICE_MAP, stale_s=2, hold_s=0.5)
    feed = Feed(graph, WORKER, CALLER)
    wait_until(lambda: nav2.goals and latest_cell(masks, (7, 3)) == 99, "a goal and a mask")
    feed.present = None
    wait_until(lambda: nav2.cancelled and latest_cell(masks, (7, 3)) == -1, "both to be undone")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_stopping_the_process_cancels_the_goal_and_clears_the_masks(graph, number):
    nav2, masks = Nav2(graph.probe), graph.collect(OccupancyGrid, "/speed_filter_mask", LATCHED)
    Feed(graph, WORKER)
    program = graph.nodes("robot", map=OFFICE_MAP, rules=f"'{json.dumps(RULES)}'", stale_s=60)
    wait_until(lambda: nav2.goals and latest_cell(masks, (2, 4)) == 30, "a goal and a mask")
    assert program.stop(number) == 0
    wait_until(lambda: nav2.cancelled and latest_cell(masks, (2, 4)) == 0, "both to be undone")
    assert "Traceback" not in program.output


def test_a_restarted_node_cancels_the_goal_of_the_killed_one(graph):
    nav2, feed = Nav2(graph.probe), Feed(graph, WORKER)
    program = graph.nodes("robot", map=OFFICE_MAP, rules=f"'{json.dumps(RULES)}'", stale_s=60)
    wait_until(nav2.goals.copy, "a goal")
    program.stop(signal.SIGKILL)
    feed.present = ()
    start(graph, map=OFFICE_MAP)
    assert wait_until(nav2.cancelled.copy, "a cancellation") == nav2.goals


def test_two_robots_with_only_odom_follow_one_site_and_the_nearer_one_visits(graph):
    statuses, servers, masks = graph.statuses(), {}, {}
    for robot, xy in {"/far": (11, 3.7), "/near": (4, 2)}.items():
        servers[robot] = Nav2(graph.probe, robot)
        masks[robot] = graph.collect(OccupancyGrid, f"{robot}/keepout_filter_mask", LATCHED)
        place_robot(graph, robot, xy, "odom")
        start(graph, f"{robot}/hoi", map=OFFICE_MAP, site_namespace="/hoi", map_frame="odom")
    feed = Feed(graph, CALLER)
    for robot, received in masks.items():
        wait_until(lambda each=received: latest_cell(each, (7, 3)) == 100, f"{robot} to be located")
        assert received[-1].header.frame_id == "odom"
    wait_until(lambda: "subscribes" in statuses["/far/hoi/robot"].message, "a later report")
    feed.present = CALLER, WORKER
    [goal] = wait_until(servers["/near"].goals.copy, "a goal")
    assert goal.request.pose.header.frame_id == "odom"
    assert servers["/far"].goals == []
    goal.execute()
    wait_until(servers["/far"].goals.copy, "the other robot to try")


def test_masks_that_no_filter_gets_are_reported(graph):
    statuses = graph.statuses()
    graph.collect(OccupancyGrid, "/speed_filter_mask", LATCHED)  # As rviz does.
    start(graph, rules=RULES[1:2])
    reports(statuses, "no Nav2 speed filter subscribes to /speed_costmap_filter_info")
    graph.collect(CostmapFilterInfo, "/speed_costmap_filter_info", LATCHED)
    wait_until(lambda: "filter" not in statuses["/hoi/robot"].message, "the report to end")


def test_the_users_own_masks_are_never_replaced(graph):
    graph.probe.create_publisher(OccupancyGrid, "/keepout_filter_mask", LATCHED)
    graph.probe.create_publisher(CostmapFilterInfo, "/speed_costmap_filter_info", LATCHED)
    statuses = graph.statuses()
    infos = graph.collect(CostmapFilterInfo, "/keepout_costmap_filter_info", LATCHED)
    start(graph)
    [info] = wait_until(infos.copy, "the info")
    assert info.filter_mask_topic == "/keepout_filter_mask_hoi"
    reports(statuses, "/probe already publishes /speed_costmap_filter_info")
    for topic in ("/keepout_filter_mask", "/speed_costmap_filter_info"):
        assert graph.probe.count_publishers(topic) == 1


def test_a_percentage_that_nav2_took_for_a_speed_is_corrected(graph):
    limits = graph.collect(SpeedLimit, "/speed_limit")
    publisher = graph.probe.create_publisher(SpeedLimit, "/speed_limit", 10)
    start(graph)

    def corrected():
        for speed_limit in (0.5, 30.0):
            publisher.publish(SpeedLimit(percentage=False, speed_limit=speed_limit))
        return {each.speed_limit for each in limits if each.percentage}

    assert wait_until(corrected, "a correction") == {30}


def test_quiet_routes_are_learned_once_the_store_is_there(graph, tmp_path):
    statuses = graph.statuses()
    masks = graph.collect(OccupancyGrid, "/keepout_filter_mask", LATCHED)
    rules = [{"do": "prefer_quiet", "history_days": 36500}]
    start(graph, map=OFFICE_MAP, rules=rules, store=tmp_path / "space.db")
    reports(statuses, "no quiet routes")
    record_morning(tmp_path / "morning.db").rename(tmp_path / "space.db")
    wait_until(lambda: latest_cell(masks, (2.1, 3.1)) == 50, "the soft cost")


def test_with_no_rule_the_node_refuses_to_start(graph):
    node = RobotNode(context=graph.context)
    assert not graph.host(node)
    assert "no robot rules" in node.failure.text
