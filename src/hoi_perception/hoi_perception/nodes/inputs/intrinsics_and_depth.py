"""Adds a driver's calibration and depth to its images."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from sensor_msgs.msg import CameraInfo

from hoi_perception.geometry.calibration.camera_info import intrinsics_from_driver
from hoi_perception.geometry.intrinsics import Intrinsics, IntrinsicsBySize
from hoi_perception.nodes.base.diagnostics import INPUT_TIMEOUT_S, Problem, RateMonitor
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.inputs.driver_topic import DEPTH_TYPES, INFO_TYPES, DriverSubscription
from hoi_perception.nodes.inputs.tf_listener import subscribe_to_tf
from hoi_perception.nodes.topics import CAMERA_INFO, DEPTH, IMAGE
from hoi_perception.records import Frame
from hoi_perception.sources.depth import DepthPairing
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import seconds

DEPTH_INFO = "depth_info"


class IntrinsicsAndDepth:
    def __init__(self, node: ManagedNode[Any], calibration: Intrinsics | None) -> None:
        self._node, self._intrinsics = node, IntrinsicsBySize()
        self._intrinsics.add(calibration)
        self.transforms = subscribe_to_tf(node, static_only=True)
        self._pairing = DepthPairing(self.transforms)
        self._warnings: dict[str, str] = {}
        self._infos: dict[str, CameraInfo] = {}
        self._paired = RateMonitor()
        self._depth_s = self._depth_interval_s = math.inf
        self.on_depth: Callable[[], None] = lambda: None
        self._depth = DriverSubscription(node, DEPTH.name, DEPTH_TYPES, self._on_depth)
        self._expects_depth = self._depth.name != f"{node.get_namespace()}/{DEPTH.name}"
        DriverSubscription(node, DEPTH_INFO, INFO_TYPES, self._on_depth_info)
        if calibration is None:
            DriverSubscription(node, CAMERA_INFO.name, INFO_TYPES, self._on_info)

    def is_depth_due(self, time_s: float) -> bool:
        """Whether, at the depth stream's rate, this image's depth is about to arrive."""
        return 0.75 < (time_s - self._depth_s) / self._depth_interval_s < 1.5

    def complete(self, frame: Frame, frame_id: str) -> Frame:
        known = self._intrinsics.get(frame.size)
        intrinsics, note = known.for_size_with_warning(frame.size) if known else (None, "")
        self._warnings["size"], depth_m = note, None
        if self._expects_depth:
            depth_m = self._pairing.depth_for(frame.time_s, frame_id, frame.size, intrinsics)
            if depth_m is not None:
                self._paired.tick()
        return replace(frame, intrinsics=intrinsics, depth_m=depth_m)

    def problems(self) -> Iterator[Problem]:
        yield from map(Problem, filter(None, self._warnings.values()))
        if self._pairing.problem and self._paired.idle_s > INPUT_TIMEOUT_S:
            yield Problem(f"no depth from {self._depth.name}: {self._pairing.problem}")

    def _on_depth(self, message: Any) -> None:
        self._expects_depth = True
        time_s = seconds(message.header.stamp) or self._node.now_s
        self._depth_s, self._depth_interval_s = time_s, abs(time_s - self._depth_s) or math.inf
        self._pairing.add(message, time_s)
        self.on_depth()

    def _on_info(self, info: CameraInfo) -> None:
        if self._has_changed(CAMERA_INFO.name, info):
            self._intrinsics.add(self._read(CAMERA_INFO.name, info, IMAGE.name))

    def _on_depth_info(self, info: CameraInfo) -> None:
        if self._has_changed(DEPTH_INFO, info):
            self._pairing.depth_intrinsics.add(self._read(DEPTH_INFO, info, DEPTH.name))

    def _has_changed(self, topic: str, info: CameraInfo) -> bool:
        """Drivers repeat the calibration with every image."""
        before, self._infos[topic] = self._infos.get(topic), info
        if before:
            before.header = info.header
        return before is None or bool(before != info)

    def _read(self, topic: str, info: CameraInfo, image_topic: str) -> Intrinsics | None:
        self._warnings.pop(topic, None)
        try:
            return intrinsics_from_driver(info, self._node.resolve_topic_name(image_topic))
        except UserError as error:
            self._warnings[topic] = f"ignored {self._node.resolve_topic_name(topic)}: {error}"
            return None
