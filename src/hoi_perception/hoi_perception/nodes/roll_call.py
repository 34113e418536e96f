"""Nodes announce that they are ready, and players that they have finished, to the whole graph.

That lets a recording start once everything can hear it, and the graph end when all have played.
"""

import threading
import time
from collections.abc import Iterable, Sequence

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from hoi_perception.nodes.fields import seconds, stamp
from hoi_perception.nodes.links import LATCHED
from hoi_perception.nodes.namespaces import SPACE

READY = f"{SPACE}/ready"
FINISHED = f"{SPACE}/finished"
_DISCOVERY_S = 5.0
"""Two processes can take seconds to find each other. A camera may also be absent for good."""


class Announcer:
    def __init__(self, node: Node, topic: str) -> None:
        self._node = node
        self._name = node.get_fully_qualified_name()
        self._publisher = node.create_publisher(Header, topic, LATCHED)

    def announce(self) -> None:
        self._publisher.publish(Header(stamp=stamp(time.time()), frame_id=self._name))

    def announce_once_connected(self, topics: Sequence[str]) -> None:
        if not topics:
            self.announce()
            return
        deadline_s = time.monotonic() + _DISCOVERY_S

        def check() -> None:
            if all(map(self._node.count_publishers, topics)) or time.monotonic() > deadline_s:
                timer.cancel()
                self.announce()

        timer = self._node.create_timer(0.05, check, clock=Clock(clock_type=ClockType.STEADY_TIME))


class RollCall:
    def __init__(self, node: Node, topic: str, names: Iterable[str]) -> None:
        self.missing = frozenset(names)
        self.last_s = 0.0 if self.missing else time.time()
        """When the last of them announced itself. Every roll call of the same names agrees."""
        qos = QoSProfile(depth=1000, durability=LATCHED.durability)
        node.create_subscription(Header, topic, self._note, qos)

    def wait(self, stopped: threading.Event) -> bool:
        """On a thread other than the executor's. False if `stopped` came first."""
        while self.missing:
            if stopped.wait(0.05):
                return False
        return True

    def _note(self, announcement: Header) -> None:
        if announcement.frame_id in self.missing:
            self.last_s = max(self.last_s, seconds(announcement.stamp))
            self.missing -= {announcement.frame_id}
