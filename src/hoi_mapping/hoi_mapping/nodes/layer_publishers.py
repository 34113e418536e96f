"""One latched grid for each activity's layer, drawn only while somebody listens."""

import time
from pathlib import Path
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node

from hoi_mapping.floor.grid import Grid, Raster
from hoi_mapping.floor.layers import Layer, heat
from hoi_mapping.nodes.messages.rasters import encode_raster
from hoi_mapping.store.reader import read_store
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.namespaces import ros_name

REDRAW_S = 5.0
BUSY_SHARE = 0.01
"""A layer with a long history takes longer to draw, and is drawn less often."""
HOTTEST = 98
"""rviz's costmap colours run from blue at 1 to red at 98; 99 and 100 mean obstacles."""


class LayerOutlets:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publishers: dict[str, Any] = {}
        self._due_s: dict[str, float] = {}

    def refresh(self, path: Path) -> None:
        with read_store(path) as store:
            for name in store.layer_names():
                if name not in self._publishers:
                    topic = f"layers/{ros_name(name)}"
                    self._publishers[name] = self._node.create_publisher(
                        OccupancyGrid, topic, LATCHED
                    )
                publisher, now_s = self._publishers[name], time.monotonic()
                if now_s >= self._due_s.get(name, 0) and publisher.get_subscription_count():
                    publisher.publish(encode_raster(_picture(store.layer(name)), self._node))
                    self._due_s[name] = now_s + REDRAW_S + (time.monotonic() - now_s) / BUSY_SHARE


def _picture(layer: Layer) -> Raster:
    rows, columns = layer.grid.shape
    fine = Grid(layer.grid.resolution_m / 2, layer.grid.origin_map, (2 * rows, 2 * columns))
    levels = heat(layer.seconds_by_cell(), layer.grid, fine)
    return Raster(fine, np.rint(levels * HOTTEST * (levels > 0.1)).astype(np.int8))
