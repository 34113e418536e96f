"""The annotated image. With no subscriber, no frame is kept and nothing is drawn."""

from collections import deque
from collections.abc import Callable
from typing import Any

from std_msgs.msg import Header

from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import Outlet, attach
from hoi_perception.nodes.topics import ANNOTATED, INTERACTIONS
from hoi_perception.records import Frame, Interactions
from hoi_perception.stages.overlay import draw


class Annotator:
    def __init__(self, node: ManagedNode[Any]) -> None:
        self._node = node
        self._outlet = Outlet(node, ANNOTATED)
        self._unanswered: deque[tuple[Frame, Header]] = deque(maxlen=4)
        self._detach: Callable[[], object] | None = None

    def open(self) -> None:
        self._node.every(0.5, self._follow_audience)
        self._node.until_deactivation.callback(self._rest)

    def keep(self, frame: Frame, header: Header) -> None:
        """Until its result comes back from the classifier."""
        if self._detach:
            self._unanswered.append((frame, header))

    def _follow_audience(self) -> None:
        if not self._outlet.is_heard:
            self._rest()
        elif not self._detach:
            self._detach = attach(self._node, INTERACTIONS, self._draw)

    def _rest(self) -> None:
        if self._detach:
            self._detach()
        self._detach = None
        self._unanswered.clear()

    def _draw(self, interactions: Interactions, answered: Header) -> None:
        for frame, header in self._unanswered.copy():
            if header.stamp == answered.stamp:
                self._outlet.publish(draw(frame.image, interactions), header)
