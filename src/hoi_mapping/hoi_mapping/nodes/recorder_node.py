"""interactions, people and events -> the files that `hoi run` writes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import Field
from std_msgs.msg import Header

from hoi_mapping.nodes.topics import EVENTS, PEOPLE
from hoi_mapping.records import Episode, People
from hoi_mapping.results.folder import claimed
from hoi_mapping.results.lines import ResultLines
from hoi_perception.nodes.health import Problem
from hoi_perception.nodes.managed_node import ManagedNode
from hoi_perception.nodes.namespaces import camera_namespace
from hoi_perception.nodes.topics import INTERACTIONS
from hoi_perception.records import Interactions
from hoi_perception.settings import Settings

_MOST_UNFUSED = 500
"""With this many frames waiting, fusion is not running."""


class RecorderSettings(Settings):
    out: Path = Field(description="Folder for frames.jsonl, events.jsonl and space.jsonl.")
    cameras: tuple[str, ...] = Field(default=("camera",), description="The cameras' names.")
    from_zero: bool = Field(default=False, description="Count times from the first frame.")


class RecorderNode(ManagedNode[RecorderSettings]):
    kind, settings_type = "recorder", RecorderSettings
    stops_last = True

    def configure(self) -> None:
        self._lines: ResultLines | None = None
        self._indices: Counter[str] = Counter()
        self._unfused: list[tuple[str, Interactions]] = []
        self._origin_s = 0.0
        self._is_placed = False

    def activate(self) -> None:
        for camera in self.settings.cameras:
            topic = INTERACTIONS.under(camera_namespace(camera))
            self.listen(topic, partial(self._hold, camera), may_be_quiet=True)
        self.listen(PEOPLE, self._write_people)
        self.listen(EVENTS, self._write_episode, may_be_quiet=True)

    def deactivate(self) -> None:
        self._write_frames(None)

    def problems(self) -> Iterator[Problem]:
        if self._lines and self._lines.lost:
            yield Problem(f"{self._lines.lost} lines could not be written to {self.settings.out}")

    def _hold(self, camera: str, interactions: Interactions, _: Header) -> None:
        """Until fusion has placed its people."""
        if self._lines is None:  # Only now, so that a run that fails to start leaves `out` alone.
            self.until_cleanup.enter_context(claimed(self.settings.out))
            self._lines = self.until_cleanup.enter_context(ResultLines(self.settings.out))
            self._origin_s = interactions.time_s if self.settings.from_zero else 0.0
        self._unfused.append((camera, interactions))
        if len(self._unfused) > _MOST_UNFUSED:
            self._write_frames(None)

    def _write_frames(self, people: People | None) -> None:
        frames, self._unfused = self._unfused, []
        for camera, interactions in frames:
            assert self._lines
            timed = replace(interactions, time_s=interactions.time_s - self._origin_s)
            self._lines.write_frame(camera, self._indices[camera], timed, people)
            self._indices[camera] += 1

    def _write_people(self, people: People, _: Header) -> None:
        if not (self._lines and self._unfused):
            return
        self._write_frames(people)
        self._is_placed |= any(person.position_map is not None for person in people.people)
        if self._is_placed:
            self._lines.write_people(replace(people, time_s=people.time_s - self._origin_s))

    def _write_episode(self, episode: Episode, _: Header) -> None:
        if self._lines and episode.end_s is not None:
            start_s, end_s = episode.start_s - self._origin_s, episode.end_s - self._origin_s
            self._lines.write_episodes([replace(episode, start_s=start_s, end_s=end_s)])
