"""The images that people look at. With no subscriber, no frame is kept and nothing is drawn."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from std_msgs.msg import Header

from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import RecordPublisher, add_subscriber
from hoi_perception.nodes.base.worker import FrameWorker
from hoi_perception.nodes.topics import ANNOTATED, INTERACTIONS, PREVIEW, STILL
from hoi_perception.records import Frame, Interactions
from hoi_perception.stages.overlay import draw

_PREVIEW_S, _PREVIEW_SIDE_PX = 0.11, 800
_STILL_S = 1.0


class Annotator:
    def __init__(self, node: ManagedNode[Any]) -> None:
        self._node = node
        self._publisher = RecordPublisher(node, ANNOTATED)
        self._preview, self._still = RecordPublisher(node, PREVIEW), RecordPublisher(node, STILL)
        self._preview_due_s = self._still_due_s = 0.0
        self._pending: deque[tuple[Frame, Header]] = deque(maxlen=4)
        self._detach: Callable[[], object] | None = None

    def open(self) -> None:
        self._worker = FrameWorker(self._node, self._publish)  # Recognition never waits for it.
        self._node.every(0.5, self._check_subscribers)
        self._node.until_deactivation.callback(self._stop)

    def keep(self, frame: Frame, header: Header) -> None:
        """Keeps the frame until the classifier's result for it arrives."""
        if self._detach:
            self._pending.append((frame, header))

    def _check_subscribers(self) -> None:
        if not any(each.has_subscribers for each in (self._publisher, self._preview, self._still)):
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
                self._worker.offer((frame, interactions), header)

    def _publish(self, result: tuple[Frame, Interactions], header: Header) -> None:
        (frame, interactions), now_s = result, time.monotonic()
        if self._publisher.has_subscribers:
            self._publisher.publish(draw(frame.image, interactions), header)
        if now_s >= self._preview_due_s and self._preview.has_subscribers:
            self._preview_due_s = now_s + _PREVIEW_S
            self._preview.publish(draw(frame.image, interactions, _PREVIEW_SIDE_PX), header)
        if now_s >= self._still_due_s and self._still.has_subscribers:
            self._still_due_s = now_s + _STILL_S
            self._still.publish(frame.image, header)
