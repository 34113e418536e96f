"""The topics that Nav2's costmap filters read, and two corrections to how they read them."""

import time
from math import inf
from typing import NamedTuple

from nav2_msgs.msg import CostmapFilterInfo, SpeedLimit
from nav2_msgs.srv import ClearCostmapAroundRobot
from nav_msgs.msg import OccupancyGrid
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.publisher import Publisher

from hoi_mapping.floor.grid import Raster
from hoi_mapping.nodes.messages.rasters import encode_raster
from hoi_perception.nodes.base.pubsub import LATCHED

DISCOVERY_S = 2.0
"""The time to find other nodes. A costmap clear also ends a filter's subscriptions for a moment."""
REFRESH_AFTER_S = 0.3
REFRESH_EVERY_S = 2.0


class Filter(NamedTuple):
    name: str
    info_topic: str
    mask_topic: str
    type: int


KEEPOUT = Filter("keepout filter", "keepout_costmap_filter_info", "keepout_filter_mask", 0)
SPEED = Filter("speed filter", "speed_costmap_filter_info", "speed_filter_mask", 1)


class CostmapFilterPublisher:
    """The info goes out once, because Nav2 subscribes anew for each; a mask only when it is new.

    A filter obeys the last mask that it got, so ours must never replace the user's own.
    """

    def __init__(self, node: Node, namespace: str, kind: Filter, frame_id: str) -> None:
        self._node, self._kind, self._frame_id = node, kind, frame_id
        self._info_topic = node.resolve_topic_name(f"{namespace}/{kind.info_topic}")
        self._mask_topic = node.resolve_topic_name(f"{namespace}/{kind.mask_topic}")
        self._publishers: tuple[Publisher, Publisher] | None = None
        self._sent: Raster | None = None
        self._started_s = self._watched_s = time.monotonic()
        self._subscribed_s = -inf
        self._clash: str | None = None

    @property
    def is_starting(self) -> bool:
        return time.monotonic() - self._started_s < DISCOVERY_S

    @property
    def obstacle(self) -> str | None:
        """Why no filter gets the mask. rviz subscribes to masks too, but not to the info."""
        if self._clash:
            return self._clash
        if self._watched_s - self._subscribed_s > DISCOVERY_S:
            return (
                f"no Nav2 {self._kind.name} subscribes to {self._info_topic}; "
                "add config/nav2_overlay.yaml to Nav2's parameters"
            )
        return None

    def watch(self) -> None:
        self._watched_s = time.monotonic()
        if self._node.count_subscribers(self._info_topic):
            self._subscribed_s = self._watched_s
        self._clash = None
        if other := self._other_publisher(self._info_topic):
            self._clash = f"{other} already publishes {self._info_topic}; remap one of the two"
            self._unadvertise()
        elif other := self._other_publisher(self._mask_topic):
            taken, self._mask_topic = self._mask_topic, f"{self._mask_topic}_hoi"
            self._node.get_logger().info(f"{other} publishes {taken}; using {self._mask_topic}")
            self._unadvertise()

    def publish(self, mask: Raster) -> bool:
        """Whether it was new, and went out."""
        if mask is self._sent or self._clash or self.is_starting:
            return False
        if not self._publishers:
            self.watch()
            if self._clash:
                return False
            self._publishers = self._advertise()
        self._sent = mask
        self._publishers[0].publish(encode_raster(mask, self._node, self._frame_id))
        return True

    def close(self) -> None:
        """Nav2 keeps the last mask that it got for good, so let the empty one arrive."""
        if self._publishers:
            self._publishers[0].wait_for_all_acked(Duration(seconds=0.4))
        self._unadvertise()

    def _other_publisher(self, topic: str) -> str | None:
        own = self._node.get_fully_qualified_name()
        for each in self._node.get_publishers_info_by_topic(topic):
            name = f"{each.node_namespace.rstrip('/')}/{each.node_name}"
            # A killed predecessor lingers in the graph, and a name arrives after its publisher.
            if name != own and "_UNKNOWN_" not in name:
                return name
        return None

    def _advertise(self) -> tuple[Publisher, Publisher]:
        masks = self._node.create_publisher(OccupancyGrid, self._mask_topic, LATCHED)
        infos = self._node.create_publisher(CostmapFilterInfo, self._info_topic, LATCHED)
        info = CostmapFilterInfo(
            type=self._kind.type, filter_mask_topic=masks.topic_name, base=0.0, multiplier=1.0
        )
        info.header.frame_id = self._frame_id
        info.header.stamp = self._node.get_clock().now().to_msg()
        infos.publish(info)
        return masks, infos

    def _unadvertise(self) -> None:
        for publisher in self._publishers or ():
            self._node.destroy_publisher(publisher)
        self._publishers = self._sent = None


class CostmapRefresher:
    """Before Nav2 1.3.10, a new keepout mask takes effect only within the robot's sensor range.

    Clearing a square of size 0 erases nothing, but makes the whole global costmap update.
    """

    def __init__(self, node: Node, namespace: str) -> None:
        self._node = node
        self._client = node.create_client(
            ClearCostmapAroundRobot, f"{namespace}/global_costmap/clear_around_global_costmap"
        )
        self._due_s = inf
        self._refreshed_s = -inf

    def update(self, has_new_mask: bool) -> None:
        """Waits a little, so that the mask is there first."""
        now_s = time.monotonic()
        if now_s >= self._due_s:
            self._refresh()
        if has_new_mask:
            soonest_s = max(now_s + REFRESH_AFTER_S, self._refreshed_s + REFRESH_EVERY_S)
            self._due_s = min(self._due_s, soonest_s)

    def close(self) -> None:
        if self._due_s < inf:
            self._refresh()
        self._node.destroy_client(self._client)

    def _refresh(self) -> None:
        self._due_s, self._refreshed_s = inf, time.monotonic()
        if self._client.service_is_ready():
            self._client.call_async(ClearCostmapAroundRobot.Request(reset_distance=0.0))


def correct_speed_limits(node: Node, namespace: str, percents: set[int]) -> Publisher:
    """Just after a costmap clear, the speed filter takes percentages for metres a second.

    If the robot enters a slow area in that moment, the filter never corrects itself.
    """
    publisher = node.create_publisher(SpeedLimit, f"{namespace}/speed_limit", 10)

    def correct(limit: SpeedLimit) -> None:
        if not limit.percentage and limit.speed_limit in percents:
            limit.percentage = True
            publisher.publish(limit)

    node.create_subscription(SpeedLimit, f"{namespace}/speed_limit", correct, 10)
    return publisher
