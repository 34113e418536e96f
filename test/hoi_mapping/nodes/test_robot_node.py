import json
import signal

import pytest

pytest.importorskip("rclpy")

import yaml
from nav2_msgs.action import NavigateToPose
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from visualization_msgs.msg import Marker, MarkerArray

from fused_people import cell_at, person, record_morning, room
from fusion_feed import CONFIG, OFFICE_MAP, Feed
from graph import wait_until
from hoi_mapping.nodes.messages.rasters import decode_raster, encode_raster
from hoi_mapping.nodes.robot_node import RobotNode
from hoi_perception.nodes.base.pubsub import LATCHED

RULES = [
    {"do": "keep_away", "activity": "calling"},
    {"do": "slow_down", "activity": "working"},
    {"do": "approach", "activity": "working"},
]
WORKER, CALLER = person(1, (2, 4), "working"), person(2, (7, 3), "calling")


class Nav2:
    """A NavigateToPose server whose goals go on until the test ends them."""

    def __init__(self, node):
        self.goals, self.cancelled, self.answer = [], [], GoalResponse.ACCEPT
        self._server = ActionServer(
            node,
            NavigateToPose,
            "/navigate_to_pose",
            self._abort,
            goal_callback=lambda _: self.answer,
            handle_accepted_callback=self.goals.append,
            cancel_callback=lambda goal: self.cancelled.append(goal) or CancelResponse.ACCEPT,
        )

    def _abort(self, goal):
        goal.abort()
        return NavigateToPose.Result(error_code=208, error_msg="no path")


def start(graph, **values):
    node = RobotNode({"rules": RULES, "stale_s": 60} | values, context=graph.context)
    assert graph.host(node)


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
    costmap = overlay["global_costmap"]["global_costmap"]["ros__parameters"]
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
        value = info.base + info.multiplier * latest_cell(masks, xy)
        found[costmap[name]["plugin"]] = info.type, value
    assert found == {
        "nav2_costmap_2d::KeepoutFilter": (0, 99),  # Not closed: TF has no robot.
        "nav2_costmap_2d::SpeedFilter": (1, 30),
    }


def test_an_absent_server_a_rejection_and_an_abort_are_reported(graph):
    statuses, markers = graph.statuses(), graph.collect(MarkerArray, "/hoi/markers/goal")
    start(graph, map=OFFICE_MAP)
    feed = Feed(graph, WORKER)
    reports(statuses, "no NavigateToPose server")
    feed.present = ()
    wait_until(lambda: "server" not in statuses["/hoi/robot"].message, "the person to leave")
    nav2 = Nav2(graph.probe)
    nav2.answer, feed.present = GoalResponse.REJECT, (WORKER,)
    reports(statuses, "rejected")
    nav2.answer, feed.present = GoalResponse.ACCEPT, (WORKER, person(3, (6, 2), "working"))
    [goal] = wait_until(nav2.goals.copy, "a goal")
    assert goal.request.pose.header.frame_id == "map"
    wait_until(lambda: markers and markers[-1].markers[-1].type == Marker.ARROW, "the arrow")
    goal.execute()
    reports(statuses, "aborted: error 208 no path")
    wait_until(lambda: len(markers[-1].markers) == 1, "the arrow to go")
    assert len(nav2.goals) == 1


def test_a_timeout_cancels_the_goal_and_then_clears_the_masks(graph):
    nav2, masks = Nav2(graph.probe), graph.collect(OccupancyGrid, "/keepout_filter_mask", LATCHED)
    start(graph, map=OFFICE_MAP, stale_s=2, hold_s=0.5)
    feed = Feed(graph, WORKER, CALLER)
    wait_until(lambda: nav2.goals and latest_cell(masks, (7, 3)) == 99, "a goal and a mask")
    feed.present = None
    wait_until(lambda: nav2.cancelled and latest_cell(masks, (7, 3)) == -1, "both to be undone")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_process_cancels_the_goal_and_clears_the_masks(graph, number):
    nav2, masks = Nav2(graph.probe), graph.collect(OccupancyGrid, "/speed_filter_mask", LATCHED)
    Feed(graph, WORKER)
    program = graph.nodes("robot", map=OFFICE_MAP, rules=f"'{json.dumps(RULES)}'", stale_s=60)
    wait_until(lambda: nav2.goals and latest_cell(masks, (2, 4)) == 70, "a goal and a mask")
    assert program.stop(number) == 0
    wait_until(lambda: nav2.cancelled and latest_cell(masks, (2, 4)) == 0, "both to be undone")
    assert "Traceback" not in program.output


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
