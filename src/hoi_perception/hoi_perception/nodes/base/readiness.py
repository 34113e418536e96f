"""Nodes announce that they are ready, and players that they have finished, to the whole graph.

That lets a recording start once all nodes have subscribed, and the graph end when all have played.
Two processes can take seconds to find each other, and a camera may be absent for good. So a node
also names the inputs whose publishers it has not found, and a player waits for those that exist.
"""

import threading
import time
from collections.abc import Callable, Iterable

from hoi_msgs.msg import Readiness
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile

from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.namespaces import site_namespace
from hoi_perception.util.stamps import seconds

READY = "ready"
FINISHED = "finished"
"""Both are in the site's namespace, for a camera's nodes too."""
_POLL_S = 0.05
_SLOWEST_POLL_NS = 1_000_000_000


def _in_site(node: Node, name: str) -> str:
    return f"{site_namespace(node.get_namespace())}/{name}"


class ReadinessPublisher:
    def __init__(self, node: Node, topic: str) -> None:
        self._node = node
        self._publisher = node.create_publisher(Readiness, _in_site(node, topic), LATCHED)

    def publish(self, undiscovered: Iterable[str] = ()) -> None:
        name, inputs = self._node.get_fully_qualified_name(), sorted(undiscovered)
        self._publisher.publish(
            Readiness(stamp=stamp(time.time()), node=name, undiscovered_inputs=inputs)
        )

    def publish_progress(self, undiscovered_inputs: Callable[[], set[str]]) -> None:
        """Publishes now, and again whenever an input's publisher is discovered."""
        undiscovered = undiscovered_inputs()
        self.publish(undiscovered)

        def check() -> None:
            if found := undiscovered - undiscovered_inputs():
                undiscovered.difference_update(found)
                self.publish(undiscovered)
            timer.timer_period_ns = min(timer.timer_period_ns * 5 // 4, _SLOWEST_POLL_NS)
            if not undiscovered:
                timer.cancel()

        steady = Clock(clock_type=ClockType.STEADY_TIME)
        timer = self._node.create_timer(_POLL_S, check, clock=steady)


class ReadinessMonitor:
    def __init__(self, node: Node, topic: str, names: Iterable[str]) -> None:
        self._node = node
        self._results: dict[str, Readiness | None] = dict.fromkeys(names)
        qos = QoSProfile(depth=1000, durability=LATCHED.durability)
        node.create_subscription(Readiness, _in_site(node, topic), self._on_status, qos)

    def awaited(self) -> list[str]:
        """What has yet to happen, in words."""
        steps = []
        for name, answer in self._results.items():
            if answer is None:
                steps.append(f"{name} to become active")
            elif inputs := list(filter(self._node.count_publishers, answer.undiscovered_inputs)):
                steps.append(f"{name} to find {' and '.join(inputs)}")
        return steps

    def wait(self, stopped: threading.Event) -> bool:
        """On a thread other than the executor's. False if `stopped` came first."""
        while self.awaited():
            if stopped.wait(_POLL_S):
                return False
        return True

    @property
    def last_s(self) -> float:
        """When the last node reported. All monitors of the same nodes get the same time."""
        stamps_s = [seconds(answer.stamp) for answer in self._results.values() if answer]
        return max(stamps_s, default=time.time())

    def _on_status(self, answer: Readiness) -> None:
        if answer.node in self._results:
            self._results[answer.node] = answer
