"""A subscription that adapts to its driver: any transport, reliable or best effort."""

import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.sources.ros_video import IMAGE_TYPES, STILL_TYPES, video_codec

DEPTH_TYPES = STILL_TYPES
INFO_TYPES = ("sensor_msgs/msg/CameraInfo",)
_COPIES: dict[tuple[str, ...], tuple[str, ...]] = {
    IMAGE_TYPES: ("compressed", "zstd", "ffmpeg", "foxglove"),
    DEPTH_TYPES: ("compressedDepth", "zstd", "compressed"),
    INFO_TYPES: (),
}
"""The transports that are tried, in this order, if a topic itself is not published."""
_QUEUED_PACKETS = 30
"""A video needs every packet, so compressed topics get a queue. It is emptied at each wake-up."""


def message_class(type_name: str) -> Any:
    package, _, name = type_name.rpartition("/")
    return getattr(importlib.import_module(package.replace("/", ".")), name)


class _Endpoint(NamedTuple):
    name: str
    message_type: Any
    reliability: ReliabilityPolicy = ReliabilityPolicy.BEST_EFFORT
    durability: DurabilityPolicy = DurabilityPolicy.VOLATILE


class DriverSubscription:
    """Lasts until the node is deactivated. Call the node's `publisher_checks` now and then.

    Best effort matches every publisher but loses large images, so it turns reliable when it can.
    """

    def __init__(
        self,
        node: ManagedNode[Any],
        name: str,
        types: tuple[str, ...],
        callback: Callable[[Any], None],
        is_enabled: bool = True,
    ) -> None:
        self.name: str = node.resolve_topic_name(name)
        self.missing_package: str | None = None
        """The message package that a published topic needs, if it is not installed."""
        self._node, self._types, self._callback = node, types, callback
        self._endpoint: _Endpoint | None = None
        self._subscription: Any = None
        node.until_deactivation.callback(self.enable, False)
        node.publisher_checks.append(self._follow)
        node.until_deactivation.callback(node.publisher_checks.remove, self._follow)
        self.enable(is_enabled)

    @property
    def subscribed_name(self) -> str:
        """`name`, or its compressed copy if only that is published."""
        return self._endpoint.name if self._endpoint else self.name

    def enable(self, is_enabled: bool) -> None:
        self.is_enabled = is_enabled
        self._follow()

    def _follow(self) -> None:
        endpoint = (self._offered() or self._guessed()) if self.is_enabled else None
        if endpoint == self._endpoint:
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._endpoint, self._subscription = endpoint, None
        if endpoint:
            may_be_video = endpoint.message_type not in (Image, CameraInfo)
            qos = QoSProfile(
                depth=_QUEUED_PACKETS if may_be_video else 1,
                reliability=endpoint.reliability,
                durability=endpoint.durability,
            )
            self._subscription = self._node.create_subscription(
                endpoint.message_type,
                endpoint.name,
                self._empty_queue if may_be_video else self._callback,
                qos,
            )

    def _empty_queue(self, message: Any) -> None:
        """Passes on every packet of a video, but of images only the newest."""
        for _ in range(_QUEUED_PACKETS if self._subscription else 0):
            with self._subscription.handle:
                taken = self._subscription.handle.take_message(self._subscription.msg_type, False)
            if taken is None:
                break
            if video_codec(message):
                self._callback(message)
            message = taken[0]
        self._callback(message)

    def _offered(self) -> _Endpoint | None:
        self.missing_package = None
        copies = _COPIES[self._types]
        for name in (self.name, *(f"{self.name}/{transport}" for transport in copies)):
            everyone = self._node.get_publishers_info_by_topic(name)
            if publishers := [each for each in everyone if each.topic_type in self._types]:
                try:
                    message_type = message_class(publishers[0].topic_type)
                except ImportError:
                    self.missing_package = publishers[0].topic_type.partition("/")[0]
                    continue
                return _matching(name, message_type, [each.qos_profile for each in publishers])
        return None

    def _guessed(self) -> _Endpoint:
        is_compressed = self.name.endswith(("/compressed", "/compressedDepth", "/zstd"))
        usual = message_class(self._types[0])
        return _Endpoint(self.name, CompressedImage if is_compressed else usual)


def _matching(name: str, message_type: Any, offers: list[QoSProfile]) -> _Endpoint:
    if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
        return _Endpoint(name, message_type)
    # A calibration may be sent only once; an old image is of no use.
    is_latched = message_type is CameraInfo and all(
        offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers
    )
    durability = DurabilityPolicy.TRANSIENT_LOCAL if is_latched else DurabilityPolicy.VOLATILE
    return _Endpoint(name, message_type, ReliabilityPolicy.RELIABLE, durability)
