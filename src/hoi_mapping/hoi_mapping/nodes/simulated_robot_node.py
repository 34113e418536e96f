"""Takes Nav2's place: serves NavigateToPose, plans on the published masks and drives in TF."""

import time
from functools import partial
from typing import Any

import numpy as np
from nav2_msgs.action import NavigateToPose
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid
from pydantic import Field
from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future
from tf2_msgs.msg import TFMessage

from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.nav2_map import load_map
from hoi_mapping.nodes.costmap_filters import KEEPOUT, SPEED
from hoi_mapping.nodes.messages.conversions import encode_transforms
from hoi_mapping.nodes.messages.rasters import decode_raster
from hoi_mapping.robot.reachability import Reachability
from hoi_mapping.robot.simulator import drive, plan_path, speed_share
from hoi_mapping.settings.frame import MapFrameSettings
from hoi_mapping.settings.robot import RobotBodySettings
from hoi_perception.geometry.transforms import Transform
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.namespaces import outer_namespace
from hoi_perception.util.arrays import Floats
from hoi_perception.util.user_yaml import RelativePath

STEP_S = 0.1


class SimulatedRobotSettings(RobotBodySettings, MapFrameSettings):
    map: RelativePath = Field(description="A Nav2 map's YAML file.")
    start: tuple[float, float] = Field(default=(0, 0), description="x and y in the map frame.")
    speed_m_s: float = Field(default=0.5, gt=0, le=5, description="Its top speed.")


class SimulatedRobotNode(ManagedNode[SimulatedRobotSettings]):
    kind, settings_type = "simulated_robot", SimulatedRobotSettings

    def advertise(self) -> None:
        self._frames = self.create_publisher(
            TFMessage, f"{outer_namespace(self.get_namespace())}/tf", 10
        )

    def configure(self) -> None:
        self._reach = Reachability(load_map(self.settings.map), self.settings.radius_m)
        self._xy_map: Floats = np.array(self.settings.start, dtype=float)
        self._turn_xyzw = (0.0, 0.0, 0.0, 1.0)
        self._masks: dict[str, Raster] = {}
        self._path: Floats | None = None
        self._goal: tuple[Any, Future] | None = None

    def activate(self) -> None:
        nav2 = self.settings.nav2_namespace or outer_namespace(self.get_namespace())
        for kind in (KEEPOUT, SPEED):
            on_mask = partial(self._on_mask, kind.mask_topic)
            self.create_subscription(OccupancyGrid, f"{nav2}/{kind.mask_topic}", on_mask, LATCHED)
            # The robot node knows a filter by this subscription.
            self.create_subscription(
                CostmapFilterInfo, f"{nav2}/{kind.info_topic}", lambda _: None, LATCHED
            )
        server = ActionServer(
            self,
            NavigateToPose,
            f"{nav2}/navigate_to_pose",
            self._navigate,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        self.until_deactivation.callback(server.destroy)
        self._stepped_s = time.monotonic()
        self.every(STEP_S, self._step)

    def _on_mask(self, topic: str, message: OccupancyGrid) -> None:
        self._masks[topic] = decode_raster(message)
        if topic == KEEPOUT.mask_topic:
            self._path = None

    async def _navigate(self, handle: Any) -> Any:
        self._finish("abort")
        self._goal = handle, (ended := Future(executor=self.executor))
        await ended
        return NavigateToPose.Result()

    def _finish(self, how: str) -> None:
        if self._goal:
            handle, ended = self._goal
            getattr(handle, how)()
            ended.set_result(None)
        self._goal = self._path = None

    def _step(self) -> None:
        last_s, self._stepped_s = self._stepped_s, time.monotonic()
        if self._goal and self._goal[0].is_cancel_requested:
            self._finish("canceled")
        if self._goal:
            self._drive(self._goal[0].request.pose.pose, min(self._stepped_s - last_s, 2 * STEP_S))
        pose = Transform.from_quaternion(np.append(self._xy_map, 0), self._turn_xyzw)
        poses = {self.settings.base_frame: pose}
        self._frames.publish(encode_transforms(poses, self.now_s, self.settings.map_frame))

    def _drive(self, goal: Any, duration_s: float) -> None:
        if self._path is None:
            goal_xy = np.array([goal.position.x, goal.position.y])
            keepout = self._masks.get(KEEPOUT.mask_topic)
            self._path = plan_path(self._reach, keepout, self._xy_map, goal_xy)
        if self._path is None:
            self._finish("abort")
            return
        share = speed_share(self._masks.get(SPEED.mask_topic), self._xy_map)
        self._path = drive(self._path, share * self.settings.speed_m_s * duration_s)
        self._xy_map = self._path[0]
        if len(self._path) == 1:
            self._turn_xyzw = (0.0, 0.0, goal.orientation.z, goal.orientation.w)
            self._finish("succeed")
