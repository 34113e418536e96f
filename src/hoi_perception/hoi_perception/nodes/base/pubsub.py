"""Records from node to node: in memory inside a process, and over DDS to whoever else listens."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header

Record = TypeVar("Record")
Listener = Callable[[Record, Header], None]

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@dataclass(frozen=True)
class Topic(Generic[Record]):
    name: str
    message_type: Any
    encode: Callable[[Record], Any]
    decode: Callable[[Any], Record]
    qos: QoSProfile | int = 10
    in_memory: bool = False
    """Listeners in the publisher's process get the record itself, on the publisher's thread."""

    def under(self, namespace: str) -> "Topic[Record]":
        return replace(self, name=f"{namespace}/{self.name}")


@dataclass
class Channel(Generic[Record]):
    """A topic as the nodes of one process and namespace share it."""

    is_fed: bool = False
    listeners: tuple[Listener[Record], ...] = field(default=())

    def add(self, listener: Listener[Record]) -> None:
        self.listeners += (listener,)

    def remove(self, listener: Listener[Record]) -> None:
        self.listeners = tuple(other for other in self.listeners if other != listener)

    def deliver(self, record: Record, header: Header) -> None:
        for listener in self.listeners:
            listener(record, header)


_channels: dict[tuple[object, str, str], Channel[Any]] = {}


def channel(node: Node, topic_name: str) -> Channel[Any]:
    key = node.context, node.get_namespace(), node.resolve_topic_name(topic_name)
    return _channels.setdefault(key, Channel())


class Outlet(Generic[Record]):
    """Make it in the node's constructor, so that it is there before anybody listens."""

    def __init__(self, node: Node, topic: Topic[Record]) -> None:
        self._topic = topic
        self._publisher = node.create_publisher(topic.message_type, topic.name, topic.qos)
        self._channel: Channel[Record] = channel(node, topic.name)
        self._channel.is_fed = topic.in_memory

    @property
    def is_heard(self) -> bool:
        """Whether anybody subscribes over DDS."""
        return bool(self._publisher.get_subscription_count())

    def publish(self, record: Record, header: Header) -> None:
        self._channel.deliver(record, header)
        if self._topic.qos is LATCHED or self.is_heard:
            message = self._topic.encode(record)
            message.header = header
            self._publisher.publish(message)


def attach(node: Node, topic: Topic[Record], listener: Listener[Record]) -> Callable[[], object]:
    """Start listening. Returns what stops it."""
    shared = channel(node, topic.name)
    if shared.is_fed:
        shared.add(listener)
        return lambda: shared.remove(listener)

    def take(message: Any) -> None:
        listener(topic.decode(message), message.header)

    subscription = node.create_subscription(topic.message_type, topic.name, take, topic.qos)
    return lambda: node.destroy_subscription(subscription)
