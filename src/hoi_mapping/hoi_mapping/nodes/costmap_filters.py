"""The two topics that one of Nav2's costmap filters reads."""

from typing import NamedTuple

from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid
from rclpy.duration import Duration
from rclpy.node import Node

from hoi_mapping.floor.grid import Raster
from hoi_mapping.nodes.messages.conversions import MAP_FRAME
from hoi_mapping.nodes.messages.rasters import encode_raster
from hoi_mapping.robot.masks import SPEED_BASE, SPEED_MULTIPLIER
from hoi_perception.nodes.base.pubsub import LATCHED


class Filter(NamedTuple):
    info_topic: str
    mask_topic: str
    type: int
    base: float
    multiplier: float


KEEPOUT = Filter("keepout_costmap_filter_info", "keepout_filter_mask", 0, 0.0, 1.0)
SPEED = Filter("speed_costmap_filter_info", "speed_filter_mask", 1, SPEED_BASE, SPEED_MULTIPLIER)


class CostmapFilterPublisher:
    """The info goes out once, because Nav2 subscribes anew for each; a mask only when it is new."""

    def __init__(self, node: Node, namespace: str, kind: Filter) -> None:
        self._node = node
        self._masks = node.create_publisher(
            OccupancyGrid, f"{namespace}/{kind.mask_topic}", LATCHED
        )
        self._infos = node.create_publisher(
            CostmapFilterInfo, f"{namespace}/{kind.info_topic}", LATCHED
        )
        info = CostmapFilterInfo(
            type=kind.type,
            filter_mask_topic=self._masks.topic_name,
            base=kind.base,
            multiplier=kind.multiplier,
        )
        info.header.frame_id, info.header.stamp = MAP_FRAME, node.get_clock().now().to_msg()
        self._infos.publish(info)
        self._sent: Raster | None = None

    def publish(self, mask: Raster) -> None:
        if mask is not self._sent:
            self._sent = mask
            self._masks.publish(encode_raster(mask, self._node))

    def close(self) -> None:
        """Nav2 keeps the last mask that it got for good, so let the empty one arrive."""
        self._masks.wait_for_all_acked(Duration(seconds=0.4))
        self._node.destroy_publisher(self._masks)
        self._node.destroy_publisher(self._infos)
