"""What a node says about itself in /diagnostics and the log: above all, why nothing comes out."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.duration import Duration
from rclpy.node import Node

from hoi_perception.nodes.base.topic_checks import why_silent

DIAGNOSTICS = "/diagnostics"
SILENCE_S = 5.0
"""How long an input may be quiet, in wall time, before that is a fault."""
_DISCOVERY_S = 1.5


@dataclass(frozen=True)
class Problem:
    text: str
    is_error: bool = False
    """An error stops the node's output; with a warning it carries on."""


class Pulse:
    """How often something happens, and whether it has stopped."""

    def __init__(self) -> None:
        self.count = 0
        self._last_s = time.monotonic()
        self._window = self._last_s, 0

    def beat(self) -> None:
        self.count += 1
        self._last_s = time.monotonic()

    @property
    def quiet_s(self) -> float:
        return time.monotonic() - self._last_s

    def rate_hz(self) -> float:
        """Since it was last asked."""
        (start_s, before), self._window = self._window, (time.monotonic(), self.count)
        return round((self.count - before) / (self._window[0] - start_s), 1)


def silent(node: Node, topic_name: str, pulse: Pulse, types: Collection[str] = ()) -> str:
    name = node.resolve_topic_name(topic_name)
    cause = why_silent(node, name, bool(pulse.count), types)
    return f"nothing on {name} for {pulse.quiet_s:.0f} s: {cause}"


class HealthReport:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)
        self._logged: set[str] = set()

    def send(
        self, state: str, problems: Iterable[Problem], figures: Callable[[], Mapping[str, object]]
    ) -> None:
        problems = list(problems)
        self.log(problems)
        if not self._publisher.get_subscription_count():
            return
        level = DiagnosticStatus.OK
        if any(problem.is_error for problem in problems):
            level = DiagnosticStatus.ERROR
        elif problems or state != "active":
            level = DiagnosticStatus.WARN
        status = DiagnosticStatus(
            level=level,
            name=self._node.get_fully_qualified_name(),
            message="; ".join(problem.text for problem in problems) or state,
            hardware_id=self._node.get_namespace(),
            values=[KeyValue(key=key, value=str(value)) for key, value in figures().items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def send_last(self, state: str, failure: Problem) -> None:
        """For a process that is about to end, perhaps before any listener has found it."""
        deadline_s = time.monotonic() + _DISCOVERY_S
        while not self._publisher.get_subscription_count() and time.monotonic() < deadline_s:
            time.sleep(0.05)
        self.send(state, [failure], dict)
        self._publisher.wait_for_all_acked(Duration(seconds=_DISCOVERY_S))

    def log(self, problems: Iterable[Problem]) -> None:
        """Each problem once while it lasts, however its numbers change."""
        current = {re.sub(r"\d+", "", problem.text): problem for problem in problems}
        for kind, problem in current.items():
            if kind in self._logged:
                continue
            if problem.is_error:
                self._node.get_logger().error(problem.text)
            else:
                self._node.get_logger().warning(problem.text)
        self._logged = set(current)
