"""A node's frames: from a node in its own process if there is one, else from the image topic."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, ClassVar

from std_msgs.msg import Header

from hoi_perception.nodes.base.diagnostics import (
    INPUT_TIMEOUT_S,
    Problem,
    RateMonitor,
    timeout_message,
)
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import Callback, Channel, channel
from hoi_perception.nodes.base.topic_checks import advertised_image_topics
from hoi_perception.nodes.inputs.driver_topic import DriverSubscription
from hoi_perception.nodes.inputs.intrinsics_and_depth import IntrinsicsAndDepth
from hoi_perception.nodes.inputs.tf_listener import subscribe_to_tf
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.topics import IMAGE
from hoi_perception.records import Frame
from hoi_perception.sources.ros_video import IMAGE_TYPES, NoKeyframeError, TopicDecoder, header_of
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import JUMP_S, seconds

_DEPTH_WAIT_S = 0.5
"""How long a stream's last image waits for depth. The others wait only for the next image."""


def frame_channel(node: ManagedNode[Any]) -> Channel[Frame]:
    return channel(node, f"{node.resolve_topic_name(IMAGE.name)}/frames")


class FrameInput:
    """Of those that are open in a process only one subscribes, so each image is decoded once."""

    _open: ClassVar[dict[int, list["FrameInput"]]] = {}
    """For each channel."""

    def __init__(self, node: ManagedNode[Any]) -> None:
        self.unreadable = 0
        self._node, self._frames = node, frame_channel(node)
        self._peers = self._open.setdefault(id(self._frames), [])
        self._indices = itertools.count()
        self._geometry: IntrinsicsAndDepth | None = None
        self._decode_error: tuple[str, RateMonitor] | None = None
        self._held: tuple[Frame, Header] | None = None

    def open(
        self, callback: Callback[Frame], geometry: Callable[[], IntrinsicsAndDepth] | None = None
    ) -> None:
        """Until the node is deactivated."""
        node = self._node
        self._frames.add(callback)
        node.until_deactivation.callback(self._frames.remove, callback)
        if self._frames.has_local_publisher:
            return
        self._geometry = geometry() if geometry else None
        if self._geometry:
            self._geometry.on_depth = self._release
        self._transforms = (
            self._geometry.transforms if self._geometry else subscribe_to_tf(node, static_only=True)
        )
        node.until_deactivation.callback(self._choose_subscriber)
        self._image = DriverSubscription(node, IMAGE.name, IMAGE_TYPES, self._take, False)
        self._peers.append(self)
        node.until_deactivation.callback(self._peers.remove, self)
        self._choose_subscriber()
        node.every(0.5, self._follow)

    def problems(self) -> Iterator[Problem]:
        if not self._subscribes:
            return
        name = self._image.subscribed_name
        if package := self._image.missing_package:
            advice = f"install ros-jazzy-{package.replace('_', '-')} and source ROS"
            yield Problem(f"cannot subscribe to {name} without {package}: {advice}", is_error=True)
        elif self._arrivals.idle_s > INPUT_TIMEOUT_S:
            timeout = timeout_message(self._node, name, self._arrivals, IMAGE_TYPES)
            yield Problem(
                f"{timeout}; {advertised_image_topics(self._node, IMAGE_TYPES)}", is_error=True
            )
        elif self._geometry:
            yield from self._geometry.problems()
        if self._decode_error and self._decode_error[1].idle_s < INPUT_TIMEOUT_S:
            yield Problem(f"dropped a frame from {self._image.name}: {self._decode_error[0]}")
        elif self._decoded.idle_s - self._arrivals.idle_s > INPUT_TIMEOUT_S:
            yield Problem(f"the video on {name} has no keyframe; have the encoder send more")
        yield from self._stamps.problems(self._image.name)

    @property
    def _subscribes(self) -> bool:
        return self in self._peers and self._image.is_enabled

    def _choose_subscriber(self) -> None:
        """One that adds the calibration and depth, if there is one."""
        chosen = max(self._peers, key=lambda each: bool(each._geometry), default=None)
        for each in self._peers:
            if each is not chosen:
                each._image.enable(False)
        if chosen and not chosen._subscribes:
            chosen._subscribe()

    def _subscribe(self) -> None:
        self._arrivals, self._decoded, self._stamps = RateMonitor(), RateMonitor(), Stamps()
        self._decoder, self._held = TopicDecoder(self._image.name), None
        self._image.enable(True)

    def _follow(self) -> None:
        if self._subscribes and self._arrivals.idle_s > _DEPTH_WAIT_S:
            self._release()
        for follow in self._node.publisher_checks:
            follow()

    def _take(self, message: Any) -> None:
        self._release()
        self._arrivals.tick()
        try:
            images = self._decoder.decode(message, seconds(header_of(message).stamp))
        except UserError as error:
            self.unreadable += 1
            if not isinstance(error, NoKeyframeError):
                self._decode_error = str(error), RateMonitor()
            return
        for _, given, image in images:
            self._release()
            self._decoded.tick()
            header = Header(stamp=given.stamp, frame_id=given.frame_id)
            header = self._stamps.corrected(header, self._node.now_s)
            frame = Frame(self._image.name, next(self._indices), seconds(header.stamp), image)
            self._held = frame, header
            if not (self._geometry and self._geometry.is_depth_due(frame.time_s)):
                self._release()

    def _release(self) -> None:
        if self._held is None:
            return
        (frame, header), self._held = self._held, None
        if self._geometry:
            frame = self._geometry.complete(frame, header.frame_id)
        up_camera = self._transforms.up_in(header.frame_id, frame.time_s)
        time_s = self._stamps.in_order(frame.time_s)
        self._frames.deliver(replace(frame, time_s=time_s, up_camera=up_camera), header)


class Stamps:
    """Corrects a driver's stamps, which may be zero, out of order or all the same."""

    def __init__(self) -> None:
        self._given_s: float | None = None
        self._time_s = self._stuck_for_s = 0.0
        self._changes = RateMonitor()

    def corrected(self, header: Header, now_s: float) -> Header:
        before_s, self._given_s = self._given_s, seconds(header.stamp)
        if not before_s or before_s != self._given_s:
            self._changes.tick()
        self._stuck_for_s = self._changes.idle_s
        return header if self._given_s else Header(stamp=stamp(now_s), frame_id=header.frame_id)

    def in_order(self, time_s: float) -> float:
        """A stamp that is only out of order must not make the stages start over."""
        if not 0 < self._time_s - time_s < JUMP_S:
            self._time_s = time_s
        return self._time_s

    def problems(self, topic_name: str) -> Iterator[Problem]:
        if self._given_s == 0:
            yield Problem(f"the images on {topic_name} have no stamps; using arrival times")
        elif self._stuck_for_s > INPUT_TIMEOUT_S:
            yield Problem(
                f"the images on {topic_name} all have one stamp, so no episode can start:"
                " have the driver stamp each, or leave the stamps at zero"
            )
