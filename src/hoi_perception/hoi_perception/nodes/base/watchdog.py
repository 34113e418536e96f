"""Notices what keeps a node from hearing: silent inputs, a stopped /clock and mismatched QoS."""

from collections.abc import Iterator
from contextlib import contextmanager

from rclpy.node import Node

from hoi_perception.nodes.base.diagnostics import SILENCE_S, Problem, Pulse, silent
from hoi_perception.nodes.base.topic_checks import qos_mismatches

_LOADING_S = 60.0
"""How long a publisher that has never sent may take: its models may be loading."""


class Watchdog:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._inputs: dict[str, Pulse] = {}
        self._ticks, self._clock_ns = Pulse(), 0
        self._mismatches: list[Problem] = []

    @contextmanager
    def watching(self, topic_name: str, arrivals: Pulse) -> Iterator[None]:
        self._inputs[topic_name] = arrivals
        yield
        del self._inputs[topic_name]

    def compare_qos(self) -> None:
        """Too slow to do each time that `problems` is asked."""
        self._mismatches = list(map(Problem, qos_mismatches(self._node)))

    def problems(self) -> Iterator[Problem]:
        for name, arrivals in self._inputs.items():
            if self._is_overdue(name, arrivals):
                yield Problem(silent(self._node, name, arrivals), is_error=True)
        if (now_ns := self._node.get_clock().now().nanoseconds) != self._clock_ns:
            self._clock_ns = now_ns
            self._ticks.beat()
        elif self._is_overdue("/clock", self._ticks):
            yield Problem(
                "use_sim_time is set, but /clock stands still: play the bag with --clock, start the"
                " simulator, or set use_sim_time:=false"
            )
        yield from self._mismatches

    def _is_overdue(self, topic_name: str, arrivals: Pulse) -> bool:
        may_be_loading = not arrivals.count and self._node.count_publishers(topic_name)
        return arrivals.quiet_s > (_LOADING_S if may_be_loading else SILENCE_S)
