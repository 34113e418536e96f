"""The episodes under way, kept so that each is written even if fusion never reports its end."""

import json
import logging
import time
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from hoi_mapping.records import Activity, Episode, People
from hoi_perception.util.files import atomic_write

_GRACE_S = 2.0
"""Events and people are separate topics, so they may arrive in either order."""
_log = logging.getLogger(__name__)

_Key = tuple[int, str, float]


class OpenEpisodes:
    """Each is held as if it had ended when it was last seen."""

    def __init__(self, end_after_s: float) -> None:
        self._end_after_s = end_after_s
        self._episodes: dict[_Key, Episode] = {}
        self._overdue_since_s: dict[_Key, float] = {}

    def add_event(self, episode: Episode) -> None:
        if episode.end_s is None:
            self._episodes[_key(episode.person, episode)] = replace(episode, end_s=episode.start_s)
        else:
            self._take([_key(episode.person, episode)])

    def add_people(self, people: People) -> None:
        for person in people.people:
            for activity in person.interactions:
                key = _key(person.id, activity)
                if before := self._episodes.get(key):
                    has_position = person.position_map is not None
                    self._episodes[key] = replace(
                        before,
                        object=activity.object,
                        end_s=people.time_s,
                        score=activity.score,
                        position_map=person.position_map if has_position else before.position_map,
                    )
        # A fusion that knew of these would have ended them by now.
        self._overdue_since_s = {
            key: self._overdue_since_s.get(key, time.monotonic())
            for key, episode in self._episodes.items()
            if not people.cameras or abs(people.time_s - (episode.end_s or 0)) > self._end_after_s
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
        lines = (json.dumps(asdict(e), default=np.ndarray.tolist) for e in self._episodes.values())
        with atomic_write(path) as temporary:
            temporary.write_text("".join(f"{line}\n" for line in lines))

    def load(self, path: Path) -> None:
        for line in path.read_bytes().splitlines() if path.exists() else []:
            try:
                episode = Episode(**json.loads(line))
            except (ValueError, TypeError):
                _log.warning("%s: skipped a damaged line: %r", path, line)
                continue
            xyz = None if episode.position_map is None else np.array(episode.position_map)
            self._episodes[_key(episode.person, episode)] = replace(episode, position_map=xyz)

    def _take(self, keys: Iterable[_Key]) -> list[Episode]:
        return [self._episodes.pop(key) for key in keys if key in self._episodes]


def _key(person: int, doing: Activity | Episode) -> _Key:
    return person, doing.verb, doing.start_s
