"""Adds a driver's calibration and depth to its pictures."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from sensor_msgs.msg import CameraInfo

from hoi_perception.geometry.calibration.camera_info import lens_from_camera_info
from hoi_perception.geometry.intrinsics import Lens
from hoi_perception.nodes.base.diagnostics import SILENCE_S, Problem, Pulse
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.inputs.driver_topic import IMAGE_TYPES, INFO_TYPES, DriverTopic
from hoi_perception.nodes.inputs.tf_listener import listen_to_tf
from hoi_perception.nodes.topics import CAMERA_INFO, DEPTH, IMAGE
from hoi_perception.records import Frame
from hoi_perception.sources.depth.pairing import DepthPairing
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import header_time_s

DEPTH_INFO = "depth_info"


class Geometry:
    def __init__(self, node: ManagedNode[Any], calibration: Lens | None) -> None:
        self._node, self._lens = node, calibration
        self._pairing = DepthPairing(listen_to_tf(node, static_only=True))
        self._faults: dict[str, str] = {}
        self._infos: dict[str, CameraInfo] = {}
        self._paired = Pulse()
        self._depth_s = self._depth_interval_s = math.inf
        self.on_depth: Callable[[], None] = lambda: None
        self._depth = DriverTopic(node, DEPTH.name, IMAGE_TYPES, self._take_depth)
        self._expects_depth = self._depth.name != f"{node.get_namespace()}/{DEPTH.name}"
        DriverTopic(node, DEPTH_INFO, INFO_TYPES, self._take_depth_info)
        if calibration is None:
            DriverTopic(node, CAMERA_INFO.name, INFO_TYPES, self._take_info)

    def is_depth_due(self, time_s: float) -> bool:
        """Whether the stream's rhythm says that this picture's depth is just behind it."""
        return 0.75 < (time_s - self._depth_s) / self._depth_interval_s < 1.5

    def complete(self, frame: Frame, frame_id: str) -> Frame:
        lens, note = self._lens.fitted_with_note(frame.size) if self._lens else (None, "")
        self._faults["size"], depth_m = note, None
        if self._expects_depth:
            depth_m = self._pairing.depth_for(frame.time_s, frame_id, frame.size, lens)
            if depth_m is not None:
                self._paired.beat()
        return replace(frame, lens=lens, depth_m=depth_m)

    def problems(self) -> Iterator[Problem]:
        yield from map(Problem, filter(None, self._faults.values()))
        if self._pairing.problem and self._paired.quiet_s > SILENCE_S:
            yield Problem(f"no depth from {self._depth.name}: {self._pairing.problem}")

    def _take_depth(self, message: Any) -> None:
        self._expects_depth = True
        time_s = header_time_s(message.header) or self._node.now_s
        self._depth_s, self._depth_interval_s = time_s, abs(time_s - self._depth_s) or math.inf
        self._pairing.add(message, time_s)
        self.on_depth()

    def _take_info(self, info: CameraInfo) -> None:
        if self._is_news(CAMERA_INFO.name, info):
            self._lens = self._read(CAMERA_INFO.name, info, IMAGE.name)

    def _take_depth_info(self, info: CameraInfo) -> None:
        if self._is_news(DEPTH_INFO, info):
            self._pairing.depth_lens = self._read(DEPTH_INFO, info, DEPTH.name)

    def _is_news(self, topic: str, info: CameraInfo) -> bool:
        """Drivers repeat the calibration with every picture."""
        before, self._infos[topic] = self._infos.get(topic), info
        if before:
            before.header = info.header
        return before is None or bool(before != info)

    def _read(self, topic: str, info: CameraInfo, image_topic: str) -> Lens | None:
        self._faults.pop(topic, None)
        try:
            return lens_from_camera_info(info, self._node.resolve_topic_name(image_topic))
        except UserError as error:
            self._faults[topic] = f"ignored {self._node.resolve_topic_name(topic)}: {error}"
            return None
