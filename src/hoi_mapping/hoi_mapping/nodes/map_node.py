"""Records people and episodes in the store, answers questions, and publishes the layers."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from hoi_msgs import msg, srv
from nav_msgs.msg import OccupancyGrid
from pydantic import Field
from rclpy.node import Node

from hoi_mapping.floor.grid import Grid, Raster, empty_floor
from hoi_mapping.floor.layers import Layer, heat
from hoi_mapping.nodes.messages.rasters import encode_raster, follow_floor
from hoi_mapping.nodes.topics import EVENTS, PEOPLE
from hoi_mapping.settings.space import FloorSettings, RetentionSettings
from hoi_mapping.store import queries
from hoi_mapping.store.reader import ALWAYS, Period, read_store
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.timeline import identify
from hoi_perception.nodes.base.diagnostics import Problem
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.namespaces import ros_name
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import seconds

REDRAW_S = 5.0
BUSY_SHARE = 0.01
"""A layer with a long history takes longer to draw, and is drawn less often."""
HOTTEST = 98
"""rviz's costmap colours run from blue at 1 to red at 98; 99 and 100 mean obstacles."""
MAX_EPISODES = 20_000
"""More would hold up the other callbacks for seconds. `hoi query` has no limit."""

_SERVICES: dict[str, tuple[Any, Any, Callable[..., Sequence[Any]]]] = {
    "happening_now": (srv.HappeningNow, msg.Occupant, queries.happening_now),
    "past_episodes": (
        srv.PastEpisodes,
        msg.PastEpisode,
        partial(queries.past_episodes, limit=MAX_EPISODES),
    ),
    "usual_places": (srv.UsualPlaces, msg.Place, queries.usual_places),
    "zone_use": (srv.ZoneUse, msg.ZoneHour, queries.zone_use),
}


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
            identify(settings.recording) if settings.recording else None,
            zones=settings.zones,
            retention_days=settings.retention_days,
        )
        self.until_cleanup.enter_context(self._recorder)
        self._read_error: str | None = None
        if not settings.map:
            corners = np.vstack([np.zeros((1, 2)), *settings.zones.values()])
            self._floor_publisher.publish(encode_raster(empty_floor(corners), self))
        follow_floor(self, settings.map, settings.map_topic, self._on_floor)

    def activate(self) -> None:
        self.subscribe(PEOPLE, lambda people, _: self._recorder.record(people))
        self.subscribe(EVENTS, lambda each, _: self._recorder.record_episodes([each]), True)
        serve_queries(self, self.settings.store)
        self.every(1.0, self._refresh_layers)

    def problems(self) -> Iterator[Problem]:
        if error := self._recorder.error or self._read_error:
            yield Problem(error, is_error=True)

    def metrics(self) -> dict[str, object]:
        return {"store": self.settings.store}

    def _on_floor(self, floor: Raster) -> None:
        self._recorder.record_floor(floor)
        self._floor_publisher.publish(encode_raster(floor, self))

    def _refresh_layers(self) -> None:
        self._read_error = None
        try:
            self._layers.refresh(self.settings.store)
        except UserError as error:
            self._read_error = str(error)


class LayerPublishers:
    """One latched grid for each activity, drawn only while it has subscribers."""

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
                    publisher.publish(encode_raster(_image(store.layer(name)), self._node))
                    self._due_s[name] = now_s + REDRAW_S + (time.monotonic() - now_s) / BUSY_SHARE


def _image(layer: Layer) -> Raster:
    rows, columns = layer.grid.shape
    fine = Grid(layer.grid.resolution_m / 2, layer.grid.origin_map, (2 * rows, 2 * columns))
    levels = heat(layer.seconds_by_cell(), layer.grid, fine)
    return Raster(fine, np.rint(levels * HOTTEST * (levels > 0.1)).astype(np.int8))


def serve_queries(node: Node, store: Path) -> None:
    for name, (service, row_type, query) in _SERVICES.items():
        node.create_service(service, name, partial(_answer, store, row_type, query))


def _answer(
    path: Path, row_type: Any, query: Callable[..., Sequence[Any]], request: Any, response: Any
) -> Any:
    arguments = {"zone": request.zone, "activity": request.activity}
    try:
        if hasattr(request, "since"):
            until_s = seconds(request.until) or ALWAYS.until_s
            arguments["period"] = Period(seconds(request.since), until_s)
        with read_store(path) as store:
            rows = query(store, **arguments)
    except UserError as error:
        response.message = str(error)
    else:
        response.success, response.rows = True, [_encode(row_type, row) for row in rows]
    return response


def _encode(row_type: Any, row: Any) -> Any:
    fields = row._asdict()
    for name in ("start", "end"):
        if f"{name}_s" in fields:
            fields[name] = stamp(fields.pop(f"{name}_s"))
    return row_type(**fields)
