"""Publishes records: in memory within a process, and over DDS to any other subscriber."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header

Record = TypeVar("Record")
Callback = Callable[[Record, Header], None]

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@dataclass(frozen=True)
class Topic(Generic[Record]):
    name: str
    message_type: Any
    encode: Callable[[Record], Any]
    decode: Callable[[Any], Record]
    qos: QoSProfile | int = 10
    in_memory: bool = False
    """Subscribers in the publisher's process get the record itself, on the publisher's thread."""

    def under(self, namespace: str) -> "Topic[Record]":
        return replace(self, name=f"{namespace}/{self.name}")


@dataclass
class Channel(Generic[Record]):
    """An in-process topic, shared by the nodes of one namespace."""

    has_local_publisher: bool = False
    callbacks: tuple[Callback[Record], ...] = field(default=())

    def add(self, callback: Callback[Record]) -> None:
        self.callbacks += (callback,)

    def remove(self, callback: Callback[Record]) -> None:
        self.callbacks = tuple(other for other in self.callbacks if other != callback)

    def deliver(self, record: Record, header: Header) -> None:
        for callback in self.callbacks:
            callback(record, header)


_channels: dict[tuple[object, str, str], Channel[Any]] = {}


def channel(node: Node, topic_name: str) -> Channel[Any]:
    key = node.context, node.get_namespace(), node.resolve_topic_name(topic_name)
    return _channels.setdefault(key, Channel())


class RecordPublisher(Generic[Record]):
    """Create it in `advertise`, so that it exists before any node of the process subscribes."""

    def __init__(self, node: Node, topic: Topic[Record]) -> None:
        self._topic = topic
        self._publisher = node.create_publisher(topic.message_type, topic.name, topic.qos)
        self._channel: Channel[Record] = channel(node, topic.name)
        self._channel.has_local_publisher = topic.in_memory

    @property
    def has_subscribers(self) -> bool:
        """Whether anybody subscribes over DDS."""
        return bool(self._publisher.get_subscription_count())

    def publish(self, record: Record, header: Header) -> None:
        self._channel.deliver(record, header)
        if self._topic.qos is LATCHED or self.has_subscribers:
            message = self._topic.encode(record)
            message.header = header
            self._publisher.publish(message)


def add_subscriber(
    node: Node, topic: Topic[Record], callback: Callback[Record]
) -> Callable[[], object]:
    """Subscribes, and returns the function that unsubscribes."""
    shared = channel(node, topic.name)
    if shared.has_local_publisher:
        shared.add(callback)
        return lambda: shared.remove(callback)

    def take(message: Any) -> None:
        callback(topic.decode(message), message.header)

    subscription = node.create_subscription(topic.message_type, topic.name, take, topic.qos)
    return lambda: node.destroy_subscription(subscription)
