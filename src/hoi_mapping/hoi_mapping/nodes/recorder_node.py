"""interactions, people and events -> the files that `hoi run` writes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import Field
from std_msgs.msg import Header

from hoi_mapping.nodes.topics import EVENTS, PEOPLE, TRANSITIONS
from hoi_mapping.outputs.folder import locked_output
from hoi_mapping.outputs.jsonl import ResultLines
from hoi_mapping.outputs.open_episodes import OpenEpisodes
from hoi_mapping.outputs.retention import SWEEP_EVERY_S, Retention, expire_unused
from hoi_mapping.records import Episode, People, Transition
from hoi_mapping.settings.fusion import FusionSettings
from hoi_mapping.settings.space import FileRetentionSettings
from hoi_perception.nodes.base.diagnostics import Problem
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.namespaces import camera_namespace
from hoi_perception.nodes.topics import INTERACTIONS
from hoi_perception.records import Interactions

_MAX_UNFUSED = 500
"""With this many frames waiting, fusion is not running."""
OPEN_EPISODES = "under_way.jsonl"


class RecorderSettings(FileRetentionSettings):
    out: Path = Field(description="Folder for the .jsonl files.")
    cameras: tuple[str, ...] = Field(default=("camera",), description="The cameras' names.")
    from_zero: bool = Field(default=False, description="Count times from the first frame.")
    end_after_s: float = Field(
        default=FusionSettings().end_after_s,
        gt=0,
        description="The same as fusion's. The recorder ends an episode that is unseen for longer.",
    )


class RecorderNode(ManagedNode[RecorderSettings]):
    kind, settings_type = "recorder", RecorderSettings
    stops_last = True

    def configure(self) -> None:
        self._lines: ResultLines | None = None
        self._indices: Counter[str] = Counter()
        self._unfused: list[tuple[str, Interactions]] = []
        self._people: People | None = None
        self._origin_s = 0.0
        self._has_position = False
        self._open = OpenEpisodes(self.settings.end_after_s)
        self._save_error: str | None = None

    def activate(self) -> None:
        for camera in self.settings.cameras:
            topic = INTERACTIONS.under(camera_namespace(camera))
            self.subscribe(topic, partial(self._on_interactions, camera), optional=True)
        self.subscribe(PEOPLE, self._on_people)
        self.subscribe(EVENTS, self._on_episode, optional=True)
        self.subscribe(TRANSITIONS, self._on_transition, optional=True)
        self.every(1.0, lambda: self._write_and_save(self._open.take_abandoned()))
        self.every(SWEEP_EVERY_S, self._expire_if_waiting)
        self._expire_if_waiting()

    def deactivate(self) -> None:
        self._write_frames()

    def problems(self) -> Iterator[Problem]:
        if self._lines and self._lines.lost:
            yield Problem(f"{self._lines.lost} lines could not be written to {self.settings.out}")
        if self._save_error:
            yield Problem(self._save_error)

    def _expire_if_waiting(self) -> None:
        if self._lines is None:
            expire_unused(self.settings.out, self.settings)

    def _files(self, time_s: float) -> ResultLines:
        """Opened for the first result, so that a run that fails to start leaves `out` alone."""
        if self._lines is None:
            self.until_cleanup.enter_context(locked_output(self.settings.out))
            self._lines = self.until_cleanup.enter_context(ResultLines(self.settings.out))
            is_live = not self.settings.from_zero
            self._retention = Retention(self.settings.out, self.settings, self._lines, is_live)
            self._origin_s = time_s if self.settings.from_zero else 0.0
            if is_live:
                self._open.load(self.settings.out / OPEN_EPISODES)
            self.until_cleanup.callback(lambda: self._write_and_save(self._open.take_all()))
        return self._lines

    def _on_interactions(self, camera: str, interactions: Interactions, _: Header) -> None:
        """Holds the frame until fusion has given its people's positions."""
        self._files(interactions.time_s)
        self._unfused.append((camera, interactions))
        is_fused = self._people and abs(self._people.time_s - interactions.time_s) < 1e-3
        if is_fused or len(self._unfused) > _MAX_UNFUSED:
            self._write_frames()

    def _write_frames(self) -> None:
        frames, self._unfused = self._unfused, []
        for camera, interactions in frames:
            lines = self._files(interactions.time_s)
            timed = replace(interactions, time_s=interactions.time_s - self._origin_s)
            lines.write_frame(camera, self._indices[camera], timed, self._people)
            self._indices[camera] += 1
        if self._lines:
            self._retention.apply()

    def _on_people(self, people: People, _: Header) -> None:
        before, self._people = self._people, people
        self._write_frames()
        self._open.add_people(people)
        self._has_position |= any(person.position_map is not None for person in people.people)
        if (
            self._has_position
            and people.cameras
            and not (before and before.time_s == people.time_s)
        ):
            lines = self._files(people.time_s)
            lines.write_people(replace(people, time_s=people.time_s - self._origin_s))

    def _on_episode(self, episode: Episode, _: Header) -> None:
        self._files(episode.start_s)
        self._write_and_save([episode] if self._open.add_event(episode) else [])

    def _on_transition(self, transition: Transition, _: Header) -> None:
        lines = self._files(transition.time_s)
        lines.write_transitions([replace(transition, time_s=transition.time_s - self._origin_s)])

    def _write_and_save(self, episodes: list[Episode]) -> None:
        """Writes those that have ended, and then saves the ones that are still open."""
        if self._lines is None:
            return
        self._lines.write_episodes(
            replace(each, start_s=each.start_s - self._origin_s, end_s=each.end_s - self._origin_s)
            for each in episodes
            if each.end_s is not None
        )
        if self.settings.from_zero:  # A recording's recorder is never restarted.
            return
        self._save_error = None
        try:
            self._open.save(self.settings.out / OPEN_EPISODES)
        except OSError as error:
            self._save_error = f"cannot save the episodes under way: {error}"
