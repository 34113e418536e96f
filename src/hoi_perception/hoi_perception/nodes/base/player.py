"""Plays a recording into the graph at its own rate, once the other nodes are ready."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from hoi_msgs.msg import Interactions

from hoi_perception.nodes.base.diagnostics import INPUT_TIMEOUT_S, Problem, RateMonitor
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.readiness import (
    FINISHED,
    READY,
    ReadinessMonitor,
    ReadinessPublisher,
)
from hoi_perception.nodes.base.worker import run_in_thread
from hoi_perception.nodes.namespaces import frame_in
from hoi_perception.nodes.settings import PlayerSettings
from hoi_perception.util.errors import UserError

_SETTLE_S = 0.2
"""For the last subscriptions to connect, and at the end for the last frame's result."""
_DISCOVERY_S = 10.0
"""Another launch's nodes can take seconds to appear. They receive nothing until then."""
_LAP_GAP_S = 0.1
_RESULT_TIMEOUT_S = 10.0
"""A frame that cannot be decoded never gets a result."""

Own = TypeVar("Own", bound=PlayerSettings)


@dataclass(frozen=True, slots=True)
class ScheduledMessage:
    offset_s: float
    """From the start of the recording."""
    send: Callable[[float], None]
    """Takes the message's Unix time, as if the recording were happening now."""
    result_topic: str | None = None


class Player(ManagedNode[Own]):
    """A subclass gives `schedule`, which is read on a thread of its own."""

    def schedule(self) -> Iterator[ScheduledMessage]:
        raise NotImplementedError

    def result_topics(self) -> list[str]:
        return []

    def unwanted_listeners(self) -> list[str]:
        """Other launches' nodes, besides namesakes of this one's, that must not get the results."""
        return []

    @property
    def frame_id(self) -> str:
        """The `frame_id` for images that come without one."""
        return frame_in(self.get_namespace(), "optical_frame")

    def advertise(self) -> None:
        self._finished_publisher = ReadinessPublisher(self, FINISHED)

    def activate(self) -> None:
        self._waited, self._has_started = RateMonitor(), False
        self._ready = ReadinessMonitor(self, READY, self.settings.starts_after)
        self._finished = ReadinessMonitor(self, FINISHED, self.settings.ends_with)
        self._result_events: dict[str | None, threading.Event] = {}
        for topic in self.result_topics() if self.settings.lossless else []:
            received = self._result_events[topic] = threading.Event()
            received.set()
            self.create_subscription(Interactions, topic, _setter(received), 10, raw=True)
        run_in_thread(self, self._play)

    def problems(self) -> Iterator[Problem]:
        is_late = not self._has_started and self._waited.idle_s > INPUT_TIMEOUT_S
        if is_late and (awaited := self._ready.awaited()):
            yield Problem(f"waiting for {', '.join(awaited)}")

    def _play(self, stopped: threading.Event) -> None:
        if not self._ready.wait(stopped):
            return
        self._refuse_to_feed_another_graph()
        self._has_started, self._discovered_s = True, time.monotonic() + _DISCOVERY_S
        # Players that wait for the same nodes agree on this, so their recordings stay in step.
        origin_s = self._ready.last_s + _SETTLE_S
        start_s = time.monotonic() + origin_s - time.time()
        while (length_s := self._play_once(origin_s, start_s, stopped)) is not None:
            if not self.settings.loop:
                self._finish(stopped)
                return
            origin_s += length_s + _LAP_GAP_S
            start_s += (length_s + _LAP_GAP_S) / self.settings.rate

    def _refuse_to_feed_another_graph(self) -> None:
        """A live graph with the same names would store these people and steer its robot."""
        own = self.settings.starts_after
        running = Counter(self.get_fully_qualified_node_names())
        if rivals := [name for name in own if running[name] > 1] + self.unwanted_listeners():
            raise UserError(
                f"another launch runs {rivals[0]}, which would take this recording for live:"
                " add namespace:=NAME, or use another ROS_DOMAIN_ID"
            )

    def _play_once(self, origin_s: float, start_s: float, stopped: threading.Event) -> float | None:
        """The recording's length, or None if it was stopped."""
        offset_s = 0.0
        for scheduled in self.schedule():
            offset_s = scheduled.offset_s
            due_s = start_s + offset_s / self.settings.rate
            if received := self._result_events.get(scheduled.result_topic):
                received.wait(_RESULT_TIMEOUT_S)
                received.clear()
                start_s += max(0, time.monotonic() - due_s)
            if stopped.wait(max(0, due_s - time.monotonic())):
                return None
            if time.monotonic() < self._discovered_s:
                self._refuse_to_feed_another_graph()
            scheduled.send(origin_s + offset_s)
        return None if stopped.is_set() else offset_s

    def _finish(self, stopped: threading.Event) -> None:
        for received in self._result_events.values():
            received.wait(_RESULT_TIMEOUT_S)
        if stopped.wait(_SETTLE_S):
            return
        self._finished_publisher.publish()
        if self.settings.ends_with and self._finished.wait(stopped):
            self.end_process(SystemExit(0))


def _setter(event: threading.Event) -> Callable[[bytes], None]:
    return lambda _: event.set()
