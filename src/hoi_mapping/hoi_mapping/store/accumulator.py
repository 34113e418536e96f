"""Accumulates episodes and dwell time in memory, until they are written to the store."""

from collections import defaultdict
from dataclasses import dataclass

from hoi_mapping.records import Activity, Episode, People
from hoi_mapping.store.schema import CELL_M, PRESENCE, SLOT_S
from hoi_mapping.store.timeline import BREAK_S, Run, Timeline
from hoi_perception.util.arrays import Floats

MAX_STEP_S = 5
"""A longer gap between two updates adds no dwell time, because nothing was observed."""

Point = tuple[float, float]
Cell = tuple[int, int] | None
"""None for a person with no position."""


@dataclass(slots=True)
class EpisodeEntry:
    run: Run
    offset_s: float
    """The run's offset when the episode began."""
    start_s: float
    end_s: float
    object: str = ""
    score: float = 0.0
    xy_map: Point | None = None
    has_ended: bool = False
    is_written: bool = False


class Accumulator:
    """Holds totals, not increments, so a write that failed is simply made again."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._dwell: dict[tuple[str, int, Run], defaultdict[Cell, float]] = {}
        self._changed_dwell: set[tuple[str, int, Run]] = set()
        self._episodes: dict[tuple[float, int, str], EpisodeEntry] = {}
        self.changed_runs: set[Run] = set()

    def add_people(self, people: People) -> None:
        if not people.cameras:
            return
        before = self._timeline.run
        last_s = before.end_s if before else 0.0
        run = self._timeline.advance(people.time_s)
        if run is None:
            return
        self.changed_runs.add(run)
        step_s = run.end_s - last_s if run is before else 0.0
        for person in people.people:
            xy_map = _point(person.position_map)
            if step_s <= MAX_STEP_S:
                verbs = {activity.verb for activity in person.interactions}
                for layer in {PRESENCE, person.posture} - verbs:
                    if layer:
                        self._add_time(run, layer, xy_map, step_s)
            for activity in person.interactions:
                entry = self._entry(run, person.id, activity)
                if not entry.has_ended:
                    entry.xy_map = xy_map or entry.xy_map
                    self._move_end(entry, activity, people.time_s)

    def add_episode(self, episode: Episode) -> None:
        """Only ends matter here: `People` already lists each episode that is under way."""
        if episode.end_s is None:
            return
        run = self._timeline.run or self._timeline.advance(episode.end_s)
        if run is not None:
            entry = self._entry(run, episode.person, episode)
            self._move_end(entry, episode, episode.end_s)
            entry.xy_map = _point(episode.position_map) or entry.xy_map
            entry.has_ended = True

    def changed_episodes(self) -> list[tuple[int, str, EpisodeEntry]]:
        """Person, verb and entry."""
        return [(*key[1:], entry) for key, entry in self._episodes.items() if not entry.is_written]

    def changed_dwell(self) -> list[tuple[str, int, Run, dict[Cell, float]]]:
        """Layer, slot, run and the seconds in each cell."""
        return [(*key, self._dwell[key]) for key in self._changed_dwell]

    def mark_written(self) -> None:
        """Also forgets what can no longer change."""
        run = self._timeline.run
        recent_s = run.end_s - BREAK_S if run else 0.0
        self._dwell = {
            key: cells
            for key, cells in self._dwell.items()
            if key[2] is run and key[1] >= recent_s // SLOT_S
        }
        self._episodes = {
            key: entry
            for key, entry in self._episodes.items()
            if not entry.is_written or (entry.run is run and entry.end_s >= recent_s)
        }
        for entry in self._episodes.values():
            entry.is_written = True
        self._changed_dwell.clear()
        self.changed_runs.clear()

    def _entry(self, run: Run, person: int, what: Activity | Episode) -> EpisodeEntry:
        key = (what.start_s, person, what.verb)
        if key not in self._episodes:
            start_s = what.start_s + run.offset_s
            self._episodes[key] = EpisodeEntry(
                run, run.offset_s, start_s, end_s=max(start_s, run.start_s)
            )
        return self._episodes[key]

    def _move_end(self, entry: EpisodeEntry, what: Activity | Episode, stamp_s: float) -> None:
        """A verb's layer follows its episodes, which start and end earlier than they are known."""
        end_s = max(stamp_s + entry.offset_s, entry.start_s)
        if entry.run is self._timeline.run:
            xy_map = entry.xy_map
            if xy_map is None and isinstance(what, Episode):
                xy_map = _point(what.position_map)
            self._add_time(entry.run, what.verb, xy_map, end_s - entry.end_s)
        entry.end_s, entry.score, entry.is_written = end_s, what.score, False
        entry.object = what.object or ""
        entry.run.longest_episode_s = max(entry.run.longest_episode_s, end_s - entry.start_s)
        self.changed_runs.add(entry.run)

    def _add_time(self, run: Run, layer: str, xy_map: Point | None, seconds: float) -> None:
        key = (layer, int(run.end_s // SLOT_S), run)
        if key not in self._dwell:
            self._dwell[key] = defaultdict(float)
        cell = xy_map and (int(xy_map[0] // CELL_M), int(xy_map[1] // CELL_M))
        self._dwell[key][cell] += seconds
        self._changed_dwell.add(key)


def _point(position_map: Floats | None) -> Point | None:
    if position_map is None:
        return None
    x, y = position_map[:2].tolist()
    return (x, y) if abs(x) + abs(y) < 1e8 else None  # Also false for NaN.
