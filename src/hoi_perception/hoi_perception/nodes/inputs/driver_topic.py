"""A subscription that adapts to its driver: raw or compressed, reliable or best effort."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from hoi_perception.nodes.base.managed_node import ManagedNode

IMAGE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
INFO_TYPES = {"sensor_msgs/msg/CameraInfo": CameraInfo}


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
        types: dict[str, Any],
        callback: Callable[[Any], None],
    ) -> None:
        self.name: str = node.resolve_topic_name(name)
        self._node, self._types, self._callback = node, types, callback
        self._endpoint: _Endpoint | None = None
        self._subscription = None
        node.until_deactivation.callback(self._unsubscribe)
        node.publisher_checks.append(self._follow)
        node.until_deactivation.callback(node.publisher_checks.remove, self._follow)
        self._follow()

    @property
    def subscribed_name(self) -> str:
        """`name`, or its compressed copy if only that is published."""
        return self._endpoint.name if self._endpoint else self.name

    def _follow(self) -> None:
        endpoint = self._offered() or self._guessed()
        if endpoint != self._endpoint:
            self._unsubscribe()
            qos = QoSProfile(
                depth=1, reliability=endpoint.reliability, durability=endpoint.durability
            )
            self._endpoint = endpoint
            self._subscription = self._node.create_subscription(
                endpoint.message_type, endpoint.name, self._callback, qos
            )

    def _offered(self) -> _Endpoint | None:
        for name in (self.name, f"{self.name}/compressed", f"{self.name}/compressedDepth"):
            everyone = self._node.get_publishers_info_by_topic(name)
            if publishers := [each for each in everyone if each.topic_type in self._types]:
                endpoint = _Endpoint(name, self._types[publishers[0].topic_type])
                offers = [each.qos_profile for each in publishers]
                if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
                    return endpoint
                # A calibration may be sent only once; an old image is of no use.
                is_latched = endpoint.message_type is CameraInfo and all(
                    offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers
                )
                return endpoint._replace(
                    reliability=ReliabilityPolicy.RELIABLE,
                    durability=DurabilityPolicy.TRANSIENT_LOCAL
                    if is_latched
                    else endpoint.durability,
                )
        return None

    def _guessed(self) -> _Endpoint:
        is_compressed = self.name.endswith(("/compressed", "/compressedDepth"))
        usual = next(iter(self._types.values()))
        return _Endpoint(self.name, CompressedImage if is_compressed else usual)

    def _unsubscribe(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
