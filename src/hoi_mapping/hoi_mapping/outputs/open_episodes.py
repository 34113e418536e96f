"""The episodes under way, kept so that each is written even if fusion never reports its end."""

import json
import logging
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hoi_mapping.outputs.journal import event_from_json, to_json
from hoi_mapping.records import Episode, People
from hoi_perception.util.files import atomic_write

_GRACE_S = 2.0
"""Events and people are separate topics, so they may arrive in either order."""
_REMEMBERED_ENDS = 1000
_log = logging.getLogger(__name__)


class OpenEpisodes:
    """Each is held as if it had ended when it was last seen."""

    def __init__(self, end_after_s: float) -> None:
        self._end_after_s = end_after_s
        self._episodes: dict[str, Episode] = {}
        self._overdue_since_s: dict[str, float] = {}
        self._last_seen: dict[str, tuple[str, float]] = {}
        """Fusion's session and steady time."""
        self._taken: deque[str] = deque(maxlen=_REMEMBERED_ENDS)

    def add_event(self, episode: Episode) -> bool:
        """False for an end that has been written already, by this recorder or the last."""
        if episode.end_s is None:
            self._episodes[episode.id] = replace(episode, end_s=episode.start_s)
            return True
        is_late = episode.recovered or episode.id in self._taken
        return bool(self._take([episode.id])) or not is_late

    def add_people(self, people: People) -> None:
        for person in people.people:
            for activity in person.interactions:
                if before := self._episodes.get(activity.id):
                    has_position = person.position_map is not None
                    self._last_seen[activity.id] = people.session, people.steady_s
                    self._episodes[activity.id] = replace(
                        before,
                        object=activity.object,
                        end_s=before.start_s + (people.time_s - activity.start_s),
                        score=activity.score,
                        position_map=person.position_map if has_position else before.position_map,
                    )
        self._overdue_since_s = {
            key: self._overdue_since_s.get(key, time.monotonic())
            for key in self._episodes
            if self._is_overdue(key, people)
        }

    def take_abandoned(self) -> list[Episode]:
        before_s = time.monotonic() - _GRACE_S
        return self._take([key for key, at_s in self._overdue_since_s.items() if at_s < before_s])

    def take_all(self) -> list[Episode]:
        return self._take(list(self._episodes))

    def save(self, path: Path) -> None:
        """For the next recorder, should this one be killed. With none under way, no file."""
        if not self._episodes:
            path.unlink(missing_ok=True)
            return
        with atomic_write(path) as temporary:
            temporary.write_text("".join(f"{to_json(e)}\n" for e in self._episodes.values()))

    def load(self, path: Path) -> None:
        for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else []):
            try:
                episode = event_from_json(json.loads(line))
            except (ValueError, TypeError):
                _log.warning("%s: skipped a damaged line: %r", path, line)
                continue
            if isinstance(episode, Episode):
                self._episodes[episode.id or str(number)] = episode

    def _is_overdue(self, key: str, people: People) -> bool:
        """Whether a fusion that knew of the episode would have ended it by now."""
        session, seen_s = self._last_seen.get(key, (None, 0.0))
        is_forgotten = not people.cameras or session != people.session
        return is_forgotten or abs(people.steady_s - seen_s) > self._end_after_s

    def _take(self, keys: Iterable[str]) -> list[Episode]:
        keys = [key for key in keys if key in self._episodes]
        self._taken += keys
        for key in keys:
            self._last_seen.pop(key, None)
        return [self._episodes.pop(key) for key in keys]
