"""Follows the map that Nav2 uses, and finds out which of its free floor was really explored."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rcl_interfaces.srv import GetParameters
from rclpy.client import Client
from rclpy.task import Future

from hoi_mapping.floor.grid import OCCUPIED, UNKNOWN, Raster
from hoi_mapping.floor.nav2_map import load_map, without_unexplored
from hoi_mapping.nodes.messages.rasters import follow_floor
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.util.errors import UserError


class ExploredFloor:
    """`free_thresh: 0.25`, the default of Nav2's map saver, makes unexplored space free on `map`.

    Only the image still tells the two apart, so the map server is asked for its file.
    """

    def __init__(
        self,
        node: ManagedNode[Any],
        file: Path | None,
        topic: str,
        on_floor: Callable[[Raster, Raster], None],
    ) -> None:
        """`on_floor` is given the map as it came, and the same with only explored floor free."""
        self._node, self._topic, self._on_floor = node, topic, on_floor
        self._doubted: Raster | None = None
        self._client: Client | None = None
        self._is_asked = False
        self.is_guessed = False
        if file:
            floor = load_map(file)
            on_floor(floor, floor)
        else:
            follow_floor(node, None, topic, self._on_map)
            node.every(0.2, self._ask_for_the_file)
        node.until_cleanup.callback(self._drop_client)

    def _on_map(self, floor: Raster) -> None:
        explored = without_unexplored(floor)
        self.is_guessed, self._is_asked = explored is not floor, False
        self._doubted = None if (floor.cells == UNKNOWN).any() else floor
        self._on_floor(floor, explored)

    def _ask_for_the_file(self) -> None:
        if self._doubted is None or self._is_asked:
            return
        for server in self._node.get_publishers_info_by_topic(self._topic)[-1:]:
            service = f"{server.node_namespace.rstrip('/')}/{server.node_name}/get_parameters"
            if not self._client or self._client.srv_name != service:
                self._drop_client()
                self._client = self._node.create_client(GetParameters, service)
            if self._client.service_is_ready():
                self._is_asked = True
                answer = self._client.call_async(GetParameters.Request(names=["yaml_filename"]))
                answer.add_done_callback(partial(self._on_answer, self._doubted))

    def _on_answer(self, floor: Raster, answer: Future) -> None:
        for value in answer.result().values if floor is self._doubted else ():
            try:
                saved = load_map(Path(value.string_value))
            except UserError:
                return  # It is on another machine.
            if np.array_equal(saved.cells == OCCUPIED, floor.cells == OCCUPIED):
                self.is_guessed = False
                self._on_floor(floor, Raster(floor.grid, saved.cells))

    def _drop_client(self) -> None:
        if self._client:
            self._node.destroy_client(self._client)
            self._client = None
