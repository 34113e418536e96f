"""Runs slow work on threads, outside the executor."""

import threading
from collections.abc import Callable
from typing import Any, Generic

from std_msgs.msg import Header

from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import Callback, Record


def run_in_thread(node: ManagedNode[Any], work: Callable[[threading.Event], None]) -> None:
    """The event is set when the node is deactivated. An error ends the process."""
    stopped = threading.Event()

    def run() -> None:
        try:
            work(stopped)
        except Exception as error:
            if not stopped.is_set():
                node.end_process(error)

    thread = threading.Thread(target=run, name=node.kind, daemon=True)
    thread.start()
    node.until_deactivation.callback(lambda: thread.join(node.join_timeout_s))
    node.until_deactivation.callback(stopped.set)


class FrameWorker(Generic[Record]):
    """Works on the newest frame until the node is deactivated. It never builds a queue."""

    def __init__(self, node: ManagedNode[Any], work: Callback[Record]) -> None:
        self.dropped = 0
        self._work = work
        self._waiting: tuple[Record, Header] | None = None
        self._is_stopped = False
        self._changed = threading.Condition()
        run_in_thread(node, self._run)
        node.until_deactivation.callback(self._stop)

    def offer(self, frame: Record, header: Header) -> None:
        with self._changed:
            self.dropped += self._waiting is not None
            self._waiting = frame, header
            self._changed.notify()

    def _take(self) -> tuple[Record, Header] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_stopped)
            taken, self._waiting = self._waiting, None
            return None if self._is_stopped else taken

    def _run(self, _: threading.Event) -> None:
        while taken := self._take():
            self._work(*taken)

    def _stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify()
