"""The annotated image. With no subscriber, no frame is kept and nothing is drawn."""

from collections import deque
from collections.abc import Callable
from typing import Any

from std_msgs.msg import Header

from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import RecordPublisher, add_subscriber
from hoi_perception.nodes.topics import ANNOTATED, INTERACTIONS
from hoi_perception.records import Frame, Interactions
from hoi_perception.stages.overlay import draw


class Annotator:
    def __init__(self, node: ManagedNode[Any]) -> None:
        self._node = node
        self._publisher = RecordPublisher(node, ANNOTATED)
        self._pending: deque[tuple[Frame, Header]] = deque(maxlen=4)
        self._detach: Callable[[], object] | None = None

    def open(self) -> None:
        self._node.every(0.5, self._check_subscribers)
        self._node.until_deactivation.callback(self._stop)

    def keep(self, frame: Frame, header: Header) -> None:
        """Keeps the frame until the classifier's result for it arrives."""
        if self._detach:
            self._pending.append((frame, header))

    def _check_subscribers(self) -> None:
        if not self._publisher.has_subscribers:
            self._stop()
        elif not self._detach:
            self._detach = add_subscriber(self._node, INTERACTIONS, self._draw)

    def _stop(self) -> None:
        if self._detach:
            self._detach()
        self._detach = None
        self._pending.clear()

    def _draw(self, interactions: Interactions, received: Header) -> None:
        for frame, header in self._pending.copy():
            if header.stamp == received.stamp:
                self._publisher.publish(draw(frame.image, interactions), header)
