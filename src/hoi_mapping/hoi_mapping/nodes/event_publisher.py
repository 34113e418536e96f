"""Publishes fusion's events so that every start gets its end, also after a kill."""

import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from rclpy.node import Node

from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.nodes.messages.conversions import episode_header, map_header
from hoi_mapping.nodes.topics import EVENTS, TRANSITIONS
from hoi_mapping.outputs.console import episode_line
from hoi_mapping.outputs.journal import Journal, State
from hoi_mapping.records import Episode, Transition
from hoi_perception.nodes.base.pubsub import RecordPublisher

_DISCOVERY_S = 10.0
"""The longest wait for the subscribers that the last fusion had."""
_MATCHING_S = 1.0
"""From discovering a subscriber to being sure that it receives."""


class EventPublisher:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._episodes = RecordPublisher(node, EVENTS)
        self._transitions = RecordPublisher(node, TRANSITIONS)
        self._journal: Journal | None = None
        self._inherited = self._saved = State()
        self._frame = ""
        self._due_s = math.inf

    @property
    def error(self) -> str | None:
        return self._journal.error if self._journal else None

    def resume(self, state_file: Path | None, frame: str, until: ExitStack) -> int:
        """Takes over from the last fusion, and returns the highest id that it gave a person."""
        self._frame = frame
        self._journal = until.enter_context(Journal(state_file)) if state_file else None
        if self._journal:
            self._inherited = self._journal.load()
        self._due_s = time.monotonic() + _DISCOVERY_S
        return max(self._inherited.last_id, self._saved.last_id)

    def publish(self, fusion: Fusion, episodes: Sequence[Episode]) -> None:
        """Call this before publishing the people: a new id is saved before anyone hears it."""
        events: list[Episode | Transition] = [*episodes, *fusion.take_transitions()]
        ends = [event for event in events if _is_an_end(event)]
        if len(ends) < len(events) or fusion.last_id > self._saved.last_id:
            self._save(fusion, ends)
        for event in events:
            self._send(event)
        if ends:
            self._save(fusion)

    def keep_up(self, fusion: Fusion) -> None:
        """Sends the inherited ends once there are subscribers, and dates the open episodes."""
        if owed := self._inherited.events:
            if self._subscribers() >= self._inherited.subscribers:
                self._due_s = min(self._due_s, time.monotonic() + _MATCHING_S)
            if time.monotonic() >= self._due_s:
                for each in owed:
                    self._send(replace(each, recovered=True) if isinstance(each, Episode) else each)
                self._inherited = State(self._inherited.last_id)
        if owed or self._saved.events:
            self._save(fusion)

    def _send(self, event: Episode | Transition) -> None:
        if isinstance(event, Transition):
            self._transitions.publish(event, map_header(event.time_s, self._frame))
        else:
            self._episodes.publish(event, episode_header(event, self._frame))
            self._node.get_logger().info(episode_line(event).strip())

    def _save(self, fusion: Fusion, unsent: Sequence[Episode | Transition] = ()) -> None:
        awaited = self._inherited.subscribers if self._inherited.events else 0
        self._saved = State(
            last_id=max(fusion.last_id, self._saved.last_id),
            subscribers=max(self._subscribers(), awaited),
            events=(*self._inherited.events, *unsent, *fusion.events_if_stopped()),
        )
        if self._journal:
            self._journal.save(self._saved)

    def _subscribers(self) -> int:
        names = (self._node.resolve_topic_name(topic.name) for topic in (EVENTS, TRANSITIONS))
        return sum(map(self._node.count_subscribers, names))


def _is_an_end(event: Episode | Transition) -> bool:
    return event.kind == "left" if isinstance(event, Transition) else event.end_s is not None
