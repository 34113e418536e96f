"""Records people and episodes in the store, answers questions, and publishes the layers."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from nav_msgs.msg import OccupancyGrid
from pydantic import Field

from hoi_mapping.floor.grid import Raster, plain_floor
from hoi_mapping.nodes.layer_publishers import LayerOutlets
from hoi_mapping.nodes.messages.rasters import encode_raster, follow_floor
from hoi_mapping.nodes.services import serve_queries
from hoi_mapping.nodes.topics import EVENTS, PEOPLE
from hoi_mapping.settings import FloorSettings, RetentionSettings
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.recording import identify
from hoi_perception.nodes.base.diagnostics import Problem
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.util.errors import UserError


class MapNodeSettings(FloorSettings, RetentionSettings):
    store: Path = Field(default=Path("space.db"), description="The store's file.")
    recording: tuple[Path, ...] = Field(
        default=(), description="The cameras' sources if all are files, to count them only once."
    )
    map_topic: str = Field(default="/map", description="Followed when `map` is not given.")


class MapNode(ManagedNode[MapNodeSettings]):
    kind, settings_type = "map", MapNodeSettings
    stops_last = True

    def advertise(self) -> None:
        self._floor_publisher = self.create_publisher(OccupancyGrid, "floor_plan", LATCHED)
        self._layers = LayerOutlets(self)

    def configure(self) -> None:
        settings = self.settings
        self._recorder = Recorder(
            settings.store,
            identify(settings.recording) if settings.recording else None,
            zones=settings.zones,
            retention_days=settings.retention_days,
        )
        self.until_cleanup.enter_context(self._recorder)
        self._read_fault: str | None = None
        if not settings.map:
            corners = np.vstack([np.zeros((1, 2)), *settings.zones.values()])
            self._floor_publisher.publish(encode_raster(plain_floor(corners), self))
        follow_floor(self, settings.map, settings.map_topic, self._on_floor)

    def activate(self) -> None:
        self.listen(PEOPLE, lambda people, _: self._recorder.record(people))
        self.listen(EVENTS, lambda each, _: self._recorder.record_episodes([each]), True)
        serve_queries(self, self.settings.store)
        self.every(1.0, self._refresh_layers)

    def problems(self) -> Iterator[Problem]:
        if fault := self._recorder.fault or self._read_fault:
            yield Problem(fault, is_error=True)

    def figures(self) -> dict[str, object]:
        return {"store": self.settings.store}

    def _on_floor(self, floor: Raster) -> None:
        self._recorder.record_floor(floor)
        self._floor_publisher.publish(encode_raster(floor, self))

    def _refresh_layers(self) -> None:
        self._read_fault = None
        try:
            self._layers.refresh(self.settings.store)
        except UserError as error:
            self._read_fault = str(error)
