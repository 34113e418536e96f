"""Records people and episodes in the store, answers questions, and publishes the layers."""

import threading
import time
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from pydantic import Field

from hoi_mapping.floor.grid import Grid, Raster, empty_floor
from hoi_mapping.floor.layers import Layer, heat
from hoi_mapping.nodes.messages.rasters import encode_raster, follow_floor
from hoi_mapping.nodes.query_services import QueryServices
from hoi_mapping.nodes.topics import EVENTS, PEOPLE
from hoi_mapping.settings.space import FloorSettings, RetentionSettings
from hoi_mapping.store.reader import read_store
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.recordings import Origin, Recording, identify
from hoi_perception.nodes.base.diagnostics import Problem
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.base.worker import run_in_thread
from hoi_perception.nodes.namespaces import ros_name
from hoi_perception.settings import SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.errors import UserError

REDRAW_S = 5.0
BUSY_SHARE = 0.01
"""A layer with a long history takes longer to draw, and is drawn less often."""
HOTTEST = 98
"""rviz's costmap colours run from blue at 1 to red at 98; 99 and 100 mean obstacles."""


class MapNodeSettings(FloorSettings, RetentionSettings):
    store: Path = Field(default=Path("space.db"), description="The store's file.")
    recording: tuple[Path, ...] = Field(
        default=(), description="The cameras' sources if all are files, to count them only once."
    )
    recording_topics: tuple[str, ...] = Field(
        default=(), description="For each of `recording` that is a bag, the camera's image topic."
    )
    map_topic: str = Field(default="/map", description="Subscribed to when `map` is not given.")


class MapNode(ManagedNode[MapNodeSettings]):
    kind, settings_type = "map", MapNodeSettings
    stops_last = True

    def advertise(self) -> None:
        self._floor_publisher = self.create_publisher(OccupancyGrid, "floor_plan", LATCHED)
        self._layers = LayerPublishers(self)

    def configure(self) -> None:
        settings = self.settings
        self._recorder = Recorder(
            settings.store,
            _recording(settings),
            zones=settings.zones,
            retention_days=settings.retention_days,
        )
        self.until_cleanup.enter_context(self._recorder)
        if not settings.map:
            corners = np.vstack([np.zeros((1, 2)), *settings.zones.values()])
            self._publish_floor(empty_floor(corners))
        follow_floor(self, settings.map, settings.map_topic, self._on_floor)

    def activate(self) -> None:
        self.subscribe(PEOPLE, lambda people, _: self._recorder.record(people))
        self.subscribe(EVENTS, lambda each, _: self._recorder.record_episodes([each]), True)
        QueryServices(self, self.settings.store)
        run_in_thread(self, self._layers.keep_drawing)
        self.every(1.0, self._layers.advertise)

    def problems(self) -> Iterator[Problem]:
        if error := self._recorder.error or self._layers.error:
            yield Problem(error, is_error=True)

    def metrics(self) -> dict[str, object]:
        return {"store": self.settings.store}

    def _on_floor(self, floor: Raster) -> None:
        self._recorder.record_floor(floor)
        self._publish_floor(floor)

    def _publish_floor(self, floor: Raster) -> None:
        self._floor_publisher.publish(encode_raster(floor, self, self.settings.map_frame))


def _recording(settings: MapNodeSettings) -> Recording | None:
    """As `hoi run` identifies it. Files that are on another host count as live cameras."""
    if not (settings.recording and all(path.exists() for path in settings.recording)):
        return None
    topics = settings.recording_topics[: len(settings.recording)]
    return identify(
        [_origin(str(path), topic) for path, topic in zip_longest(settings.recording, topics)]
    )


def _origin(address: str, topic: str | None) -> Origin:
    try:
        with open_source(address, SourceSettings(topic=topic or None)) as source:
            return Origin.of(address, source)
    except UserError:  # The node that plays it says what is wrong, if anything is.
        return Origin(address, topic or "")


class LayerPublishers:
    """One latched grid for each activity, drawn on a thread and only while it has subscribers."""

    def __init__(self, node: MapNode) -> None:
        self.error: str | None = None
        self._node = node
        self._names: list[str] = []
        self._publishers: dict[str, Any] = {}

    def advertise(self) -> None:
        """On the executor, which is the only thread that may add to the node."""
        for name in self._names:
            if name not in self._publishers:
                topic = f"layers/{ros_name(name)}"
                self._publishers[name] = self._node.create_publisher(OccupancyGrid, topic, LATCHED)

    def keep_drawing(self, stopped: threading.Event) -> None:
        due_s: dict[str, float] = {}
        while not stopped.is_set():
            try:
                self._draw(due_s)
                self.error = None
            except UserError as error:
                self.error = str(error)
            stopped.wait(1.0)

    def _draw(self, due_s: dict[str, float]) -> None:
        settings = self._node.settings
        with read_store(settings.store) as store:
            self._names = store.layer_names()
            for name, publisher in self._publishers.copy().items():
                now_s = time.monotonic()
                if now_s >= due_s.get(name, 0) and publisher.get_subscription_count():
                    image = _image(store.layer(name))
                    publisher.publish(encode_raster(image, self._node, settings.map_frame))
                    due_s[name] = now_s + REDRAW_S + (time.monotonic() - now_s) / BUSY_SHARE


def _image(layer: Layer) -> Raster:
    rows, columns = layer.grid.shape
    fine = Grid(layer.grid.resolution_m / 2, layer.grid.origin_map, (2 * rows, 2 * columns))
    levels = heat(layer.seconds_by_cell(), layer.grid, fine)
    return Raster(fine, np.rint(levels * HOTTEST * (levels > 0.1)).astype(np.int8))
