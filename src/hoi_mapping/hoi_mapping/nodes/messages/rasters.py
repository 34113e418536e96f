"""Rasters to `nav_msgs/OccupancyGrid` and back, and following a floor plan."""

from collections.abc import Callable
from math import atan2, cos, isfinite, sin
from pathlib import Path

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node

from hoi_mapping.floor.grid import Grid, Raster
from hoi_mapping.floor.nav2_map import load_map, warn_of_yaw
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.messages.fields import flat
from hoi_perception.util.errors import UserError


def encode_raster(raster: Raster, node: Node, frame_id: str = "map") -> OccupancyGrid:
    message, grid = OccupancyGrid(data=flat(raster.cells, "b")), raster.grid
    message.header.frame_id = frame_id
    message.header.stamp = message.info.map_load_time = node.get_clock().now().to_msg()
    message.info.resolution = float(grid.resolution_m)
    message.info.height, message.info.width = grid.shape
    position, turn = message.info.origin.position, message.info.origin.orientation
    position.x, position.y = map(float, grid.origin_map)
    turn.z, turn.w = sin(grid.yaw_rad / 2), cos(grid.yaw_rad / 2)
    return message


def decode_raster(message: OccupancyGrid) -> Raster:
    info = message.info
    position, turn = info.origin.position, info.origin.orientation
    if not 0 < len(message.data) == info.width * info.height:
        raise UserError(f"it has {len(message.data)} cells for {info.width} x {info.height}")
    if not (info.resolution > 0 and isfinite(info.resolution + position.x + position.y + turn.z)):
        raise UserError("its resolution or origin is not a usable number")
    shape = (info.height, info.width)
    # The resolution travels as a float32, in which 0.05 is 0.0500000007.
    resolution_m = float(f"{info.resolution:.7g}")
    grid = Grid(resolution_m, (position.x, position.y), shape, 2 * atan2(turn.z, turn.w))
    return Raster(grid, np.frombuffer(message.data, np.int8).reshape(shape))


def follow_floor(
    node: Node, file: Path | None, topic: str, on_floor: Callable[[Raster], None]
) -> None:
    """From the map's file if there is one, else from each new map on the topic."""
    if file:
        on_floor(load_map(file))
        return
    last: Raster | None = None

    def on_message(message: OccupancyGrid) -> None:
        nonlocal last
        try:
            floor = decode_raster(message)
        except UserError as error:
            node.get_logger().warning(f"Ignoring a map on {topic}: {error}", once=True)
            return
        if last is None:
            warn_of_yaw(floor.grid, topic)
        elif last.grid == floor.grid and np.array_equal(last.cells, floor.cells):
            return
        last = floor
        on_floor(floor)

    node.create_subscription(OccupancyGrid, topic, on_message, LATCHED)
