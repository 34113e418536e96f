"""Runs the nodes of one process on one executor, and stops them in order."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from rclpy.executors import SingleThreadedExecutor

from hoi_perception.nodes.base.managed_node import JOIN_TIMEOUT_S, ManagedNode

_SHUTDOWN_FLUSH_S = 0.4


class NodeHost:
    def __init__(self, nodes: Sequence[ManagedNode[Any]]) -> None:
        """`nodes` are in the order of the data flow."""
        self._nodes = nodes
        self.executor = SingleThreadedExecutor(context=nodes[0].context)
        for node in nodes:
            self.executor.add_node(node)

    def start(self) -> bool:
        """Bring up the nodes that start themselves. False if one failed; it has logged why."""
        own = [node for node in self._nodes if node.autostart]
        steps: list[Callable[[], object]] = [node.trigger_configure for node in own]
        steps += [node.trigger_activate for node in reversed(own)]
        for step in steps:
            step()
            if failed := next((node for node in own if node.failure), None):
                failed.report_failure()
                return False
        return True

    def stop(self) -> None:
        """Stops upstream nodes first, so that their final messages reach the `stops_last` nodes."""
        # One shared deadline, or cameras in inference would use up the time to save the map.
        join_deadline_s = time.monotonic() + JOIN_TIMEOUT_S
        for stops_last in (False, True):
            active = [n for n in self._nodes if n.state == "active" and n.stops_last is stops_last]
            deadline_s = time.monotonic() + _SHUTDOWN_FLUSH_S
            while active and stops_last and (left_s := deadline_s - time.monotonic()) > 0:
                with suppress(SystemExit):  # Each recording that ends asks for the exit.
                    self.executor.spin_once(left_s)
            for node in active:
                node.join_timeout_s = max(0, join_deadline_s - time.monotonic())
                node.trigger_deactivate()
        for node in self._nodes:
            node.until_cleanup.close()
        self.executor.shutdown(timeout_sec=0)
        for node in self._nodes:
            node.destroy_node()
