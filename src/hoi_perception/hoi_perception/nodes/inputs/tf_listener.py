"""Feeds a `TransformBuffer` from /tf, and from the `tf` of a robot that has a namespace."""

from pathlib import PurePosixPath
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from hoi_perception.geometry.transforms import TransformBuffer
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.namespaces import BAG_NAMESPACE, outer_namespace
from hoi_perception.nodes.topics import IMAGE

TF_QOS = QoSProfile(depth=100)
TF_STATIC_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def subscribe_to_tf(
    node: ManagedNode[Any], static_only: bool = False, near: str | None = None
) -> TransformBuffer:
    """Until the node is deactivated.

    `near` is a robot's namespace or one of its topics, and by default the node's `image`.
    """
    return _Listener(node, static_only, near or node.resolve_topic_name(IMAGE.name)).buffer


class _Listener:
    """Subscribes to a namespace's TF once it has a publisher, since most namespaces have none."""

    def __init__(self, node: ManagedNode[Any], static_only: bool, near: str) -> None:
        self.buffer = TransformBuffer()
        self._node = node
        self._subscribed: set[str] = set()
        outer = outer_namespace(node.get_namespace())
        enclosing = [str(each).rstrip("/") for each in PurePosixPath(near, "tf").parents]
        namespaces = dict.fromkeys([*filter(None, [*enclosing, outer]), ""])
        names = ["tf_static"] if static_only else ["tf_static", "tf"]
        self._ranks = {
            f"{namespace}/{name}": rank
            for rank, namespace in enumerate(namespaces)
            for name in names
        }
        for topic in list(self._ranks):
            # A bag's first transforms cannot wait for the timer.
            if topic.rpartition("/")[0] in (outer, "") or topic.startswith(
                f"{outer}/{BAG_NAMESPACE}/"
            ):
                self._subscribe(topic)
        node.every(0.5, self._subscribe_to_published)

    def _subscribe_to_published(self) -> None:
        for topic in list(self._ranks):
            if self._node.count_publishers(topic):
                self._subscribe(topic)

    def _subscribe(self, topic: str) -> None:
        rank, is_static = self._ranks.pop(topic), topic.endswith("_static")
        if (remapped := self._node.resolve_topic_name(topic)) not in self._subscribed:
            self._subscribed.add(remapped)
            subscription = self._node.create_subscription(
                TFMessage,
                topic,
                lambda message: self.buffer.add_message(message, is_static, rank),
                TF_STATIC_QOS if is_static else TF_QOS,
            )
            self._node.until_deactivation.callback(self._node.destroy_subscription, subscription)
