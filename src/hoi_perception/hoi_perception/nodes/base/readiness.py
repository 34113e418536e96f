"""Nodes announce that they are ready, and players that they have finished, to the whole graph.

That lets a recording start once everything can hear it, and the graph end when all have played.
Two processes can take seconds to find each other, and a camera may be absent for good. So a node
also names the inputs whose publishers it has not found, and a player waits for those that exist.
"""

import threading
import time
from collections.abc import Callable, Iterable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.messages.fields import seconds, stamp
from hoi_perception.nodes.namespaces import SPACE

READY = f"{SPACE}/ready"
FINISHED = f"{SPACE}/finished"
_POLL_S = 0.05
_SLOWEST_POLL_NS = 1_000_000_000


class Announcer:
    def __init__(self, node: Node, topic: str) -> None:
        self._node = node
        self._publisher = node.create_publisher(Header, topic, LATCHED)

    def announce(self, unfound: Iterable[str] = ()) -> None:
        words = self._node.get_fully_qualified_name(), *sorted(unfound)
        self._publisher.publish(Header(stamp=stamp(time.time()), frame_id=" ".join(words)))

    def announce_progress(self, unfound_inputs: Callable[[], set[str]]) -> None:
        """Now, and again each time that more are found."""
        unfound = unfound_inputs()
        self.announce(unfound)

        def check() -> None:
            if found := unfound - unfound_inputs():
                unfound.difference_update(found)
                self.announce(unfound)
            timer.timer_period_ns = min(timer.timer_period_ns * 5 // 4, _SLOWEST_POLL_NS)
            if not unfound:
                timer.cancel()

        steady = Clock(clock_type=ClockType.STEADY_TIME)
        timer = self._node.create_timer(_POLL_S, check, clock=steady)


class RollCall:
    def __init__(self, node: Node, topic: str, names: Iterable[str]) -> None:
        self._node = node
        self._answers: dict[str, Header | None] = dict.fromkeys(names)
        qos = QoSProfile(depth=1000, durability=LATCHED.durability)
        node.create_subscription(Header, topic, self._note, qos)

    def awaited(self) -> list[str]:
        """What has yet to happen, in words."""
        steps = []
        for name, answer in self._answers.items():
            if answer is None:
                steps.append(f"{name} to become active")
            elif inputs := list(filter(self._node.count_publishers, answer.frame_id.split()[1:])):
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
        """When the last of them answered. Every roll call of the same names agrees."""
        stamps_s = [seconds(answer.stamp) for answer in self._answers.values() if answer]
        return max(stamps_s, default=time.time())

    def _note(self, answer: Header) -> None:
        if (name := answer.frame_id.partition(" ")[0]) in self._answers:
            self._answers[name] = answer
