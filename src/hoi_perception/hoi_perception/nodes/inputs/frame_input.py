"""A node's frames: from a node in its own process if there is one, else from the image topic."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from std_msgs.msg import Header

from hoi_perception.nodes.base.diagnostics import SILENCE_S, Problem, Pulse, silent
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import Channel, Listener, channel
from hoi_perception.nodes.base.topic_checks import images_in_sight
from hoi_perception.nodes.inputs.driver_topic import IMAGE_TYPES, DriverTopic
from hoi_perception.nodes.inputs.intrinsics_and_depth import Geometry
from hoi_perception.nodes.inputs.stamps import Stamps
from hoi_perception.nodes.topics import IMAGE
from hoi_perception.records import Frame
from hoi_perception.sources.ros_images import decode_image
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import header_time_s

_DEPTH_WAIT_S = 0.5
"""For the last picture of a stream; any other is released by the next."""


def frame_channel(node: ManagedNode[Any]) -> Channel[Frame]:
    return channel(node, f"{node.resolve_topic_name(IMAGE.name)}/frames")


class FrameInput:
    """The first that a process makes subscribes for them all, so a picture is decoded once."""

    def __init__(self, node: ManagedNode[Any]) -> None:
        self.unreadable = 0
        self._node, self._frames = node, frame_channel(node)
        self._subscribes, self._frames.is_fed = not self._frames.is_fed, True
        self._indices = itertools.count()
        self._geometry: Geometry | None = None
        self._damage: tuple[str, Pulse] | None = None
        self._held: tuple[Frame, Header] | None = None

    def open(
        self, listener: Listener[Frame], geometry: Callable[[], Geometry] | None = None
    ) -> None:
        """Until the node is deactivated."""
        self._frames.add(listener)
        self._node.until_deactivation.callback(self._frames.remove, listener)
        if not self._subscribes:
            return
        self._arrivals, self._stamps = Pulse(), Stamps()
        self._geometry = geometry() if geometry else None
        if self._geometry:
            self._geometry.on_depth = self._release
        self._image = DriverTopic(self._node, IMAGE.name, IMAGE_TYPES, self._take)
        self._node.every(0.5, self._follow)

    def problems(self) -> Iterator[Problem]:
        if not self._subscribes:
            return
        if self._arrivals.quiet_s > SILENCE_S:
            silence = silent(self._node, self._image.heard_name, self._arrivals, IMAGE_TYPES)
            yield Problem(f"{silence}; {images_in_sight(self._node, IMAGE_TYPES)}", is_error=True)
        elif self._geometry:
            yield from self._geometry.problems()
        if self._damage and self._damage[1].quiet_s < SILENCE_S:
            yield Problem(f"dropped a frame from {self._image.name}: {self._damage[0]}")
        yield from self._stamps.problems(self._image.name)

    def _follow(self) -> None:
        if self._arrivals.quiet_s > _DEPTH_WAIT_S:
            self._release()
        for follow in self._node.followers:
            follow()

    def _take(self, message: Any) -> None:
        self._release()
        self._arrivals.beat()
        try:
            image = decode_image(message)
        except UserError as error:
            self.unreadable += 1
            self._damage = str(error), Pulse()
            return
        header = self._stamps.mended(message.header, self._node.now_s)
        frame = Frame(self._image.name, next(self._indices), header_time_s(header), image)
        self._held = frame, header
        if not (self._geometry and self._geometry.is_depth_due(frame.time_s)):
            self._release()

    def _release(self) -> None:
        if self._held is None:
            return
        (frame, header), self._held = self._held, None
        if self._geometry:
            frame = self._geometry.complete(frame, header.frame_id)
        self._frames.deliver(replace(frame, time_s=self._stamps.in_order(frame.time_s)), header)
