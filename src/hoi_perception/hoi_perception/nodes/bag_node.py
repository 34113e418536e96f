"""Plays a bag's camera topics and TF as they were recorded, and /clock with them."""

from collections.abc import Iterator
from functools import partial

from rclpy.qos import QoSProfile
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

from hoi_perception.nodes.base.player import Player, ScheduledMessage
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.inputs.driver_topic import message_class
from hoi_perception.nodes.inputs.tf_listener import TF_QOS, TF_STATIC_QOS
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.messages.images import encode_image
from hoi_perception.nodes.settings import BagNodeSettings
from hoi_perception.sources.bags.reader import Bag
from hoi_perception.sources.bags.topics import INFO_TYPE, TF_TYPE, tf_topics
from hoi_perception.sources.ros_video import (
    STILL_TYPES,
    DecodedImage,
    TopicDecoder,
    header_of,
    video_codec,
)
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import seconds

_CLOCK_STEP_NS = 20_000_000


class BagNode(Player[BagNodeSettings]):
    """Video is played as images, which need no other message package and each get a result."""

    kind, settings_type = "bag", BagNodeSettings

    def advertise(self) -> None:
        super().advertise()
        self._clock_publisher = self.create_publisher(Clock, "/clock", 1)
        self._sent_clock_ns = 0

    def configure(self) -> None:
        bag = self._bag = self.until_cleanup.enter_context(Bag(self.settings.bag))
        cameras = self.settings.answers.keys() & bag.topics.keys()
        self._videos = {topic for topic in cameras if video_codec(bag.first(topic))}
        # Listeners look for TF only in the namespaces that enclose their camera.
        renamed = {
            topic: "/" + topic.rpartition("/")[2]
            for camera in cameras
            for topic in tf_topics(bag, camera)
            if not camera.startswith(topic.rpartition("/")[0] + "/")
        }
        self._outputs = {}
        for name, topic in bag.topics.items():
            if name in self._videos or topic.type in (*STILL_TYPES, INFO_TYPE, TF_TYPE):
                self._outputs[name] = self.create_publisher(
                    Image if name in self._videos else message_class(topic.type),
                    f"{self.settings.prefix}/{renamed.get(name, name).lstrip('/')}",
                    _qos(name, topic.type),
                )
                self.until_cleanup.callback(self.destroy_publisher, self._outputs[name])

    def result_topics(self) -> list[str]:
        return list(self.settings.answers.values())

    def unwanted_listeners(self) -> list[str]:
        """A robot that follows this site from another launch."""
        topic = self.resolve_topic_name("people")
        listeners = self.get_subscriptions_info_by_topic(topic) if self.settings.prefix else []
        return [f"{each.node_namespace}/robot" for each in listeners if each.node_name == "robot"]

    def schedule(self) -> Iterator[ScheduledMessage]:
        first_ns = None
        for topic, recorded_ns, message in self._messages():
            first_ns = recorded_ns if first_ns is None else first_ns
            yield ScheduledMessage(
                (recorded_ns - first_ns) * 1e-9,
                partial(self._send, topic, recorded_ns, message),
                self.settings.answers.get(topic),
            )

    def _messages(self) -> Iterator[tuple[str, int, bytes | Image]]:
        decoders = {topic: TopicDecoder(topic) for topic in self._videos}
        recorded_ns = 0
        for raw in self._bag.messages(self._outputs):
            recorded_ns = raw.recorded_ns
            if raw.topic not in decoders:
                yield raw
                continue
            try:
                packet = self._bag.deserialise(raw)
                images = decoders[raw.topic].decode(packet, seconds(header_of(packet).stamp))
            except UserError as error:
                self.get_logger().warning(f"skipped a frame of {raw.topic}: {error}", once=True)
                continue
            yield from ((raw.topic, recorded_ns, _as_message(each)) for each in images)
        for topic, decoder in decoders.items():
            yield from ((topic, recorded_ns, _as_message(each)) for each in decoder.flush())

    def _send(self, topic: str, recorded_ns: int, message: bytes | Image, _: float) -> None:
        if abs(recorded_ns - self._sent_clock_ns) >= _CLOCK_STEP_NS:
            self._sent_clock_ns = recorded_ns
            self._clock_publisher.publish(Clock(clock=Time(nanoseconds=recorded_ns).to_msg()))
        self._outputs[topic].publish(message)


def _qos(topic: str, type_name: str) -> QoSProfile | int:
    if type_name == TF_TYPE:
        return TF_STATIC_QOS if topic.endswith("_static") else TF_QOS
    return LATCHED if type_name == INFO_TYPE else 2  # A bag may hold just one CameraInfo.


def _as_message(decoded: DecodedImage) -> Image:
    message = encode_image(decoded.image)
    message.header.stamp, message.header.frame_id = stamp(decoded.stamp_s), decoded.header.frame_id
    return message
