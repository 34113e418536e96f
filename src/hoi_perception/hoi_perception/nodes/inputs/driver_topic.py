"""A subscription that adapts to its driver: raw or compressed, reliable or best effort."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from hoi_perception.nodes.base.managed_node import ManagedNode

IMAGE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
INFO_TYPES = {"sensor_msgs/msg/CameraInfo": CameraInfo}


class _Terms(NamedTuple):
    name: str
    message_type: Any
    reliability: ReliabilityPolicy = ReliabilityPolicy.BEST_EFFORT
    durability: DurabilityPolicy = DurabilityPolicy.VOLATILE


class DriverTopic:
    """Lasts until the node is deactivated. Call the node's `followers` now and then.

    Best effort hears every publisher but loses large images, so it turns reliable when it can.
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
        self._terms: _Terms | None = None
        self._subscription = None
        node.until_deactivation.callback(self._unsubscribe)
        node.followers.append(self._follow)
        node.until_deactivation.callback(node.followers.remove, self._follow)
        self._follow()

    @property
    def heard_name(self) -> str:
        """`name`, or its compressed copy if only that is published."""
        return self._terms.name if self._terms else self.name

    def _follow(self) -> None:
        terms = self._offered() or self._guessed()
        if terms != self._terms:
            self._unsubscribe()
            qos = QoSProfile(depth=1, reliability=terms.reliability, durability=terms.durability)
            self._terms = terms
            self._subscription = self._node.create_subscription(
                terms.message_type, terms.name, self._callback, qos
            )

    def _offered(self) -> _Terms | None:
        for name in (self.name, f"{self.name}/compressed", f"{self.name}/compressedDepth"):
            everyone = self._node.get_publishers_info_by_topic(name)
            if publishers := [each for each in everyone if each.topic_type in self._types]:
                terms = _Terms(name, self._types[publishers[0].topic_type])
                offers = [each.qos_profile for each in publishers]
                if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
                    return terms
                # A calibration may be sent only once; an old picture is of no use.
                is_latched = terms.message_type is CameraInfo and all(
                    offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers
                )
                return terms._replace(
                    reliability=ReliabilityPolicy.RELIABLE,
                    durability=DurabilityPolicy.TRANSIENT_LOCAL if is_latched else terms.durability,
                )
        return None

    def _guessed(self) -> _Terms:
        is_compressed = self.name.endswith(("/compressed", "/compressedDepth"))
        usual = next(iter(self._types.values()))
        return _Terms(self.name, CompressedImage if is_compressed else usual)

    def _unsubscribe(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
