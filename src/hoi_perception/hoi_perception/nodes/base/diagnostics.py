"""A node's status in /diagnostics and the log, especially why it publishes nothing."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.duration import Duration
from rclpy.node import Node

from hoi_perception.nodes.base.topic_checks import diagnose_topic, qos_mismatches

DIAGNOSTICS = "/diagnostics"
INPUT_TIMEOUT_S = 5.0
"""How long an input may send nothing, in wall time, before that is reported."""
_DISCOVERY_S = 1.5
_LOADING_S = 60.0
"""How long a publisher that has never sent may take: its models may be loading."""


@dataclass(frozen=True)
class Problem:
    text: str
    is_error: bool = False
    """An error stops the node's output; with a warning it carries on."""
    is_logged: bool = False
    """The node has written it to the log itself."""


class RateMonitor:
    """How often something happens, and whether it has stopped."""

    def __init__(self) -> None:
        self.count = 0
        self._last_s = time.monotonic()
        self._window = self._last_s, 0

    def tick(self) -> None:
        self.count += 1
        self._last_s = time.monotonic()

    @property
    def idle_s(self) -> float:
        return time.monotonic() - self._last_s

    def rate_hz(self) -> float:
        """The mean rate since the last call."""
        (start_s, before), self._window = self._window, (time.monotonic(), self.count)
        return round((self.count - before) / (self._window[0] - start_s), 1)


def timeout_message(
    node: Node, topic_name: str, monitor: RateMonitor, types: Collection[str] = ()
) -> str:
    name = node.resolve_topic_name(topic_name)
    cause = diagnose_topic(node, name, bool(monitor.count), types)
    return f"nothing on {name} for {monitor.idle_s:.0f} s: {cause}"


class DiagnosticsPublisher:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)
        self._logged: set[str] = set()

    def send(
        self, state: str, problems: Iterable[Problem], metrics: Callable[[], Mapping[str, object]]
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
            values=[KeyValue(key=key, value=str(value)) for key, value in metrics().items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def send_final(self, state: str, failure: Problem) -> None:
        """For a process that is about to end, perhaps before any subscriber has discovered it."""
        deadline_s = time.monotonic() + _DISCOVERY_S
        while not self._publisher.get_subscription_count() and time.monotonic() < deadline_s:
            time.sleep(0.05)
        self.send(state, [failure], dict)
        self._publisher.wait_for_all_acked(Duration(seconds=_DISCOVERY_S))

    def log(self, problems: Iterable[Problem]) -> None:
        """Logs each problem once while it lasts, even if the numbers in it change."""
        current = {re.sub(r"\d+", "", problem.text): problem for problem in problems}
        for kind, problem in current.items():
            if kind in self._logged or problem.is_logged:
                continue
            if problem.is_error:
                self._node.get_logger().error(problem.text)
            else:
                self._node.get_logger().warning(problem.text)
        self._logged = set(current)


class Watchdog:
    """Detects input timeouts, a stopped /clock and incompatible QoS."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._inputs: dict[str, RateMonitor] = {}
        self._ticks, self._clock_ns = RateMonitor(), 0
        self._mismatches: list[Problem] = []

    @contextmanager
    def watching(self, topic_name: str, arrivals: RateMonitor) -> Iterator[None]:
        self._inputs[topic_name] = arrivals
        yield
        del self._inputs[topic_name]

    def compare_qos(self) -> None:
        """Too slow to run on every call of `problems`."""
        self._mismatches = list(map(Problem, qos_mismatches(self._node)))

    def problems(self) -> Iterator[Problem]:
        for name, arrivals in self._inputs.items():
            if self._is_overdue(name, arrivals):
                yield Problem(timeout_message(self._node, name, arrivals), is_error=True)
        if (now_ns := self._node.get_clock().now().nanoseconds) != self._clock_ns:
            self._clock_ns = now_ns
            self._ticks.tick()
        elif self._is_overdue("/clock", self._ticks):
            yield Problem(
                "use_sim_time is set, but /clock stands still: play the bag with --clock, start the"
                " simulator, or set use_sim_time:=false"
            )
        yield from self._mismatches

    def _is_overdue(self, topic_name: str, arrivals: RateMonitor) -> bool:
        may_be_loading = not arrivals.count and self._node.count_publishers(topic_name)
        return arrivals.idle_s > (_LOADING_S if may_be_loading else INPUT_TIMEOUT_S)
