"""Slow work beside the executor, always on the newest frame."""

import threading
from collections.abc import Callable
from typing import Any

from std_msgs.msg import Header

from hoi_perception.nodes.managed_node import ManagedNode
from hoi_perception.records import Frame

_STOP_S = 0.5


class FrameWorker:
    """A thread that lasts until the node is deactivated. It holds one frame, never a queue."""

    def __init__(self, node: ManagedNode[Any], work: Callable[[Frame, Header], None]) -> None:
        self.dropped = 0
        self._node, self._work = node, work
        self._waiting: tuple[Frame, Header] | None = None
        self._is_stopped = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name=node.kind, daemon=True)
        self._thread.start()
        node.until_deactivation.callback(self._stop)

    def offer(self, frame: Frame, header: Header) -> None:
        with self._changed:
            self.dropped += self._waiting is not None
            self._waiting = frame, header
            self._changed.notify()

    def _take(self) -> tuple[Frame, Header] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_stopped)
            taken, self._waiting = self._waiting, None
            return None if self._is_stopped else taken

    def _run(self) -> None:
        try:
            while taken := self._take():
                self._work(*taken)
        except Exception as error:
            if not self._is_stopped:
                self._node.end_process(error)

    def _stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify()
        self._thread.join(_STOP_S)
