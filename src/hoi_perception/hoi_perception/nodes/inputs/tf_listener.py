"""Feeds a `TransformBuffer` from /tf, and from the `tf` of a robot that has a namespace."""

from functools import partial
from pathlib import PurePosixPath
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from hoi_perception.geometry.transforms import TransformBuffer
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.namespaces import outer_namespace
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
    """Robots name their frames alike, so each frame comes only from the nearest namespace."""

    def __init__(self, node: ManagedNode[Any], static_only: bool, near: str) -> None:
        self.buffer = TransformBuffer()
        self._node = node
        self._rank_of_frame: dict[str, int] = {}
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
            if topic.rpartition("/")[0] in (outer, ""):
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
                partial(self._add, rank, is_static),
                TF_STATIC_QOS if is_static else TF_QOS,
            )
            self._node.until_deactivation.callback(self._node.destroy_subscription, subscription)

    def _add(self, rank: int, is_static: bool, message: TFMessage) -> None:
        message.transforms = [
            each
            for each in message.transforms
            if rank <= self._rank_of_frame.get(each.child_frame_id, rank)
        ]
        self._rank_of_frame |= {each.child_frame_id: rank for each in message.transforms}
        self.buffer.add_message(message, is_static)
