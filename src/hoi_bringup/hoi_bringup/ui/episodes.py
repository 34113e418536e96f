"""The latest episodes, each with the features from which a false one can be learnt."""

from collections import deque
from dataclasses import dataclass, field

from hoi_bringup.ui.feeds import Feeds, Json
from hoi_mapping.outputs.palette import colour
from hoi_mapping.records import Episode
from hoi_perception.records import PersonFeatures
from hoi_perception.util.errors import UserError

MAX_EPISODES = 50
MAX_SAMPLES = 40
_MAX_LOOKS = 2 * MAX_SAMPLES


@dataclass
class Recent:
    episode: Episode
    samples: dict[tuple[str, float], PersonFeatures] = field(default_factory=dict)
    """By camera and time."""
    extractor: str = ""
    is_wrong: bool = False
    looks: int = 0

    @property
    def is_collecting(self) -> bool:
        is_open = self.episode.end_s is None
        return is_open and len(self.samples) < MAX_SAMPLES and self.looks < _MAX_LOOKS


class RecentEpisodes:
    """`add` and `collect` run on one thread, and replace what the others read."""

    def __init__(self, feeds: Feeds) -> None:
        self._feeds = feeds
        self.by_id: dict[str, Recent] = {}
        self.count = 0
        """Of all starts and ends so far."""
        self._events: deque[tuple[int, Json]] = deque(maxlen=1000)

    def add(self, episode: Episode) -> None:
        recent = self.by_id.get(episode.id) or Recent(episode)
        recent.episode = episode
        self.by_id = dict([*(self.by_id | {episode.id: recent}).items()][-MAX_EPISODES:])
        self._events.append((self.count + 1, _record(episode)))
        self.count += 1

    def collect(self) -> None:
        """Features flow only during an episode's first seconds."""
        for recent in self.by_id.values():
            if not recent.is_collecting:
                continue
            recent.looks += 1
            people = self._feeds.people.latest()
            for camera in self._feeds.cameras.keys() & set(recent.episode.cameras):
                features = self._feeds.cameras[camera].features.latest()
                if not (features and people):
                    continue
                fused = people.seen_by(camera)
                for seen in features.people:
                    if seen.body.id in fused and fused[seen.body.id].id == recent.episode.person:
                        recent.samples = recent.samples | {(camera, features.time_s): seen}
                        recent.extractor = features.extractor

    def named(self, id: str) -> Recent:
        if not (recent := self.by_id.get(id)):
            raise UserError(f"that is not one of the last {MAX_EPISODES} episodes")
        return recent

    def events_after(self, count: int) -> list[tuple[int, Json]]:
        return [each for each in self._events.copy() if each[0] > count]

    def records(self) -> list[Json]:
        """Newest first."""
        return [
            _record(each.episode) | {"can_learn": bool(each.samples), "is_wrong": each.is_wrong}
            for each in reversed(self.by_id.values())
        ]


def _record(episode: Episode) -> Json:
    keys = "id", "person", "verb", "object", "start_s", "end_s", "zones", "cameras"
    position = episode.position_map
    return {key: getattr(episode, key) for key in keys} | {
        "score": round(episode.score, 3),
        "position": None if position is None else position[:2].astype(float).round(2).tolist(),
        "colour": colour(episode.verb),
    }
