"""The real Nav2 and our nodes, started by one parent launch file under /robot1."""

import json
import time
from contextlib import ExitStack, contextmanager
from math import atan2, cos, sin

import numpy as np
import yaml
from action_msgs.msg import GoalStatus, GoalStatusArray
from ament_index_python import get_package_share_path
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist
from hoi_msgs.msg import InteractionEvent, People
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient
from tf2_msgs.msg import TFMessage

from fused_people import cell_at
from fusion_feed import CONFIG, OFFICE_MAP
from graph import Graph, wait_until
from hoi_mapping.nodes.messages.rasters import decode_raster
from hoi_perception.geometry.transforms import TransformBuffer
from hoi_perception.nodes.base.pubsub import LATCHED
from office_cameras import NAV2, site_entries

KEEP_AWAY_M, TOP_SPEED_M_S = 1.2, 0.5
ZONES = {
    "Desks": [[0.5, 4.75], [7.5, 4.75], [7.5, 7.75], [0.5, 7.75]],
    "Lounge": [[0, 0], [4, 0], [4, 3.25], [0, 3.25]],
    "Kitchen": [[8.25, 0], [12, 0], [12, 3], [8.25, 3]],
}
RULES = [
    {"do": "keep_away", "activity": "calling", "radius_m": KEEP_AWAY_M, "pause_s": 10},
    {"do": "slow_down", "activity": "working", "speed_percent": 30, "pause_s": 10},
    {"do": "approach", "activity": "reading", "zone": "Lounge", "for_s": 1, "pause_s": 10},
    {"do": "approach", "activity": "reading", "zone": "Kitchen", "when_busy": "interrupt"},
]


def write_site(folder):
    """It has no map, so Nav2's is used. A slow machine is not a dead camera."""
    site = {"cameras": site_entries(folder), "zones": ZONES, "robot": {"rules": RULES}}
    site["fusion"] = {"camera_timeout_s": 60}
    (folder / "site.yaml").write_text(json.dumps(site))
    return folder / "site.yaml"


def write_map(folder):
    """As Nav2's map saver writes it by default."""
    saved = yaml.safe_load(OFFICE_MAP.read_text())
    saved |= {"image": str(OFFICE_MAP.with_name(saved["image"])), "free_thresh": 0.25}
    (folder / "map.yaml").write_text(json.dumps(saved))
    return folder / "map.yaml"


def write_parameters(folder):
    """Nav2's stock file with the shipped overlay, topics under /robot1, and a parameter of ours."""
    stock = get_package_share_path("nav2_bringup") / "params" / "nav2_params.yaml"
    parameters = {"hoi": {"robot": {"ros__parameters": {"stale_s": 60.0}}}}
    for file in stock, NAV2 / "params.yaml", CONFIG / "nav2_overlay.yaml":
        _merge(parameters, yaml.safe_load(file.read_text()))
    text = yaml.safe_dump(parameters).replace("topic: /", "topic: /robot1/")
    (folder / "params.yaml").write_text(text)
    return folder / "params.yaml"


def _merge(into, other):
    for key, value in other.items():
        into[key] = _merge(into.get(key, {}), value) if isinstance(value, dict) else value
    return into


def pose(x_m, y_m, yaw_rad=0.0):
    stamped = PoseStamped()
    stamped.header.frame_id = "map"
    stamped.pose.position.x, stamped.pose.position.y = float(x_m), float(y_m)
    stamped.pose.orientation.z, stamped.pose.orientation.w = sin(yaw_rad / 2), cos(yaw_rad / 2)
    return stamped


@contextmanager
def start_robot(folder, camera_nodes="none"):
    with ExitStack() as resources:
        yield Robot(Graph(folder, resources), camera_nodes)


class Robot:
    def __init__(self, graph, camera_nodes):
        self.graph, self.cameras = graph, None
        self.xy, self.yaw_rad = None, 0.0
        self.track, self.speeds = [], []
        """Since `place`: every position, and each commanded speed with its position."""
        self._latest, self._transforms = {}, TransformBuffer()
        probe = graph.probe
        probe.create_subscription(TFMessage, "/robot1/tf", self._on_tf, 5)
        probe.create_subscription(Twist, "/robot1/cmd_vel", self._on_command, 2)
        self._events = graph.collect(InteractionEvent, "/robot1/hoi/events")
        self._keep_latest(People, "hoi/people", 1)
        self._keep_latest(OccupancyGrid, "global_costmap/costmap", LATCHED)
        self._keep_latest(GoalStatusArray, "navigate_to_pose/_action/status", LATCHED)
        self._placer = probe.create_publisher(PoseWithCovarianceStamped, "/robot1/initialpose", 1)
        self._clients = {}
        self.launch = graph.run(
            *("ros2", "launch", NAV2 / "robot.launch.py", f"cameras:={camera_nodes}"),
            f"site:={write_site(graph.folder)}",
            f"map:={write_map(graph.folder)}",
            f"params_file:={write_parameters(graph.folder)}",
        )
        self._read_to = 0
        self.place(11, 3.7)
        wait_until(lambda: self.log.count("Managed nodes are active") == 2, "the map and Nav2")

    @property
    def log(self):
        """Since `reset`."""
        return self.launch.output[self._read_to :]

    @property
    def goal_statuses(self):
        goals = getattr(self._latest.get("navigate_to_pose/_action/status"), "status_list", ())
        return {bytes(each.goal_info.goal_id.uuid): each.status for each in goals}

    @property
    def is_navigating(self):
        return GoalStatus.STATUS_EXECUTING in self.goal_statuses.values()

    def wait_for_log(self, text):
        wait_until(lambda: time.sleep(0.2) or text in self.log, repr(text))

    def reset(self):
        """Until nobody is there, no episode could go on, and the robot stands still."""
        self.cameras.showing = ()
        wait_until(lambda: not (self._people() or self.is_navigating), "an empty office")
        wait_until(lambda: not self._has_open_episodes(), "the end of every episode")
        self._read_to = len(self.launch.output)

    def place(self, x_m, y_m, yaw_rad=0.0):
        message = PoseWithCovarianceStamped()
        message.pose.pose = pose(x_m, y_m, yaw_rad).pose

        def is_there():
            self._placer.publish(message)
            time.sleep(0.5)
            return self.xy is not None and np.linalg.norm(self.xy - (x_m, y_m)) < 0.01

        wait_until(is_there, "the simulator")
        self.track, self.speeds = [], []

    def show(self, camera, verb):
        """Returns where fusion puts the person."""
        self.cameras.show(camera)

        def found():
            doing = (who for who in self._people() if verb in {i.verb for i in who.interactions})
            return next((who for who in doing if camera in who.cameras), None)

        return np.array(wait_until(found, f"someone {verb}").position_map[:2])

    def cost_at(self, xy):
        """In Nav2's global costmap, from 0 to 100."""
        costmap = self._latest.get("global_costmap/costmap")
        return costmap and cell_at(decode_raster(costmap), xy)

    def nearest_m(self, xy):
        return np.linalg.norm(np.array(self.track) - xy, axis=1).min()

    def send(self, action_type, action, **fields):
        """Returns the future of the result."""
        if action not in self._clients:
            self._clients[action] = ActionClient(self.graph.probe, action_type, f"/robot1/{action}")
        wait_until(self._clients[action].server_is_ready, action)
        answer = self._clients[action].send_goal_async(action_type.Goal(**fields))
        wait_until(answer.done, f"an answer from {action}")
        return answer.result().get_result_async()

    def _people(self):
        return getattr(self._latest.get("hoi/people"), "people", ())

    def _has_open_episodes(self):
        kinds = {event.id: event.kind for event in self._events.copy()}
        return InteractionEvent.STARTED in kinds.values()

    def _keep_latest(self, message_type, topic, qos):
        self.graph.probe.create_subscription(
            message_type, f"/robot1/{topic}", lambda each: self._latest.update({topic: each}), qos
        )

    def _on_tf(self, message):
        self._transforms.add_message(message, False)
        frame = message.transforms[0].child_frame_id
        self._latest[frame] = message
        if frame == "base_link" and "odom" in self._latest:
            time_s = self._transforms.latest_time_s("map", "base_link")
            found = self._transforms.lookup("map", "base_link", time_s)
            self.xy, self.yaw_rad = found.translation[:2], atan2(*found.rotation[1::-1, 0])
            self.track.append(self.xy)

    def _on_command(self, command):
        self.speeds.append((*self.xy, command.linear.x))
