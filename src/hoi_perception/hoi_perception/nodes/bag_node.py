"""Plays a bag's camera topics and TF as they were recorded, and /clock with them."""

from collections.abc import Iterator
from functools import partial

from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from hoi_perception.nodes.base.player import Player, ScheduledMessage
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.inputs.driver_topic import IMAGE_TYPES, INFO_TYPES
from hoi_perception.nodes.inputs.tf_listener import TF_QOS, TF_STATIC_QOS
from hoi_perception.nodes.settings import BagNodeSettings
from hoi_perception.sources.bags.reader import Bag
from hoi_perception.sources.bags.storage import RawMessage

_TYPES = IMAGE_TYPES | INFO_TYPES | {"tf2_msgs/msg/TFMessage": TFMessage}
_CLOCK_STEP_NS = 20_000_000


class BagNode(Player[BagNodeSettings]):
    kind, settings_type = "bag", BagNodeSettings

    def advertise(self) -> None:
        super().advertise()
        self._clock_publisher = self.create_publisher(Clock, "/clock", 1)
        self._sent_clock_ns = 0

    def configure(self) -> None:
        self._bag = self.until_cleanup.enter_context(Bag(self.settings.bag))
        self._outputs = {}
        for name, topic in self._bag.topics.items():
            if topic.type in _TYPES:
                usual = LATCHED if topic.type in INFO_TYPES else 2  # A bag may hold just one.
                qos = {"/tf_static": TF_STATIC_QOS, "/tf": TF_QOS}.get(name, usual)
                self._outputs[name] = self.create_publisher(_TYPES[topic.type], name, qos)
                self.until_cleanup.callback(self.destroy_publisher, self._outputs[name])

    def result_topics(self) -> list[str]:
        return list(self.settings.answers.values())

    def schedule(self) -> Iterator[ScheduledMessage]:
        first_ns = None
        for message in self._bag.messages(self._outputs):
            first_ns = message.recorded_ns if first_ns is None else first_ns
            offset_s = (message.recorded_ns - first_ns) * 1e-9
            yield ScheduledMessage(
                offset_s, partial(self._send, message), self.settings.answers.get(message.topic)
            )

    def _send(self, message: RawMessage, _: float) -> None:
        if abs(message.recorded_ns - self._sent_clock_ns) >= _CLOCK_STEP_NS:
            self._sent_clock_ns = message.recorded_ns
            now = Time(nanoseconds=message.recorded_ns)
            self._clock_publisher.publish(Clock(clock=now.to_msg()))
        self._outputs[message.topic].publish(message.cdr)
