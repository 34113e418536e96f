"""Plays a recording into the graph at its own pace, once the graph can hear it."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from hoi_msgs.msg import Interactions

from hoi_perception.nodes.base.diagnostics import SILENCE_S, Problem, Pulse
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.readiness import FINISHED, READY, Announcer, RollCall
from hoi_perception.nodes.base.worker import run_beside
from hoi_perception.nodes.settings import PlayerSettings

_SETTLE_S = 0.2
"""For the last subscriptions to connect, and at the end for the last frame to be answered."""
_LAP_GAP_S = 0.1
_ANSWER_S = 10.0
"""A frame that cannot be decoded is never answered."""

Own = TypeVar("Own", bound=PlayerSettings)


@dataclass(frozen=True, slots=True)
class Cue:
    offset_s: float
    """From the start of the recording."""
    send: Callable[[float], None]
    """Takes the cue's Unix time, as if the recording were happening now."""
    answer_topic: str | None = None


class Player(ManagedNode[Own]):
    """A subclass gives `cues`, which is read on a thread of its own."""

    def cues(self) -> Iterator[Cue]:
        raise NotImplementedError

    def answer_topics(self) -> list[str]:
        return []

    @property
    def frame_id(self) -> str:
        """For pictures that no driver has given one."""
        return f"{self.get_namespace().lstrip('/')}/optical_frame"

    def advertise(self) -> None:
        self._ending = Announcer(self, FINISHED)

    def activate(self) -> None:
        self._waited, self._has_started = Pulse(), False
        self._ready = RollCall(self, READY, self.settings.starts_after)
        self._finished = RollCall(self, FINISHED, self.settings.ends_with)
        self._answered: dict[str | None, threading.Event] = {}
        for topic in self.answer_topics() if self.settings.lossless else []:
            answered = self._answered[topic] = threading.Event()
            answered.set()
            self.create_subscription(Interactions, topic, _setter(answered), 10, raw=True)
        run_beside(self, self._play)

    def problems(self) -> Iterator[Problem]:
        is_late = not self._has_started and self._waited.quiet_s > SILENCE_S
        if is_late and (awaited := self._ready.awaited()):
            yield Problem(f"waiting for {', '.join(awaited)}")

    def _play(self, stopped: threading.Event) -> None:
        if not self._ready.wait(stopped):
            return
        self._has_started = True
        # Players that wait for the same nodes agree on this, so their recordings stay in step.
        origin_s = self._ready.last_s + _SETTLE_S
        start_s = time.monotonic() + origin_s - time.time()
        while (length_s := self._lap(origin_s, start_s, stopped)) is not None:
            if not self.settings.loop:
                self._finish(stopped)
                return
            origin_s += length_s + _LAP_GAP_S
            start_s += (length_s + _LAP_GAP_S) / self.settings.rate

    def _lap(self, origin_s: float, start_s: float, stopped: threading.Event) -> float | None:
        """The recording's length, or None if it was stopped."""
        offset_s = 0.0
        for cue in self.cues():
            offset_s = cue.offset_s
            due_s = start_s + offset_s / self.settings.rate
            if answered := self._answered.get(cue.answer_topic):
                answered.wait(_ANSWER_S)
                answered.clear()
                start_s += max(0, time.monotonic() - due_s)
            if stopped.wait(max(0, due_s - time.monotonic())):
                return None
            cue.send(origin_s + offset_s)
        return None if stopped.is_set() else offset_s

    def _finish(self, stopped: threading.Event) -> None:
        for answered in self._answered.values():
            answered.wait(_ANSWER_S)
        if stopped.wait(_SETTLE_S):
            return
        self._ending.announce()
        if self.settings.ends_with and self._finished.wait(stopped):
            self.end_process(SystemExit(0))


def _setter(event: threading.Event) -> Callable[[bytes], None]:
    return lambda _: event.set()
