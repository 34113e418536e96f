"""Accumulates what the cameras report in memory, until it is written to the store."""

from collections import defaultdict
from dataclasses import dataclass

from hoi_mapping.records import Activity, Episode, People
from hoi_mapping.store.schema import CELL_M, PRESENCE, SLOT_S
from hoi_mapping.store.timeline import BREAK_S, Run, Timeline
from hoi_mapping.store.tracks import Point, Tracks, Watches
from hoi_perception.util.arrays import Floats

MAX_STEP_S = 5
"""A longer gap between two updates adds no time, because nothing was observed."""
_APART_S = 1e-6

Cell = tuple[int, int] | None
"""None for a person with no position."""


@dataclass(eq=False, slots=True)
class EpisodeEntry:
    run: Run
    person: int
    verb: str
    id: str
    start_s: float
    end_s: float
    missed_s: float = 0.0
    """The length of its first part, if that belongs to another entry."""
    seen_s: float = 0.0
    """On the accumulator's own clock, which never steps."""
    object: str = ""
    score: float = 0.0
    xy_map: Point | None = None
    cameras: frozenset[str] = frozenset()
    has_ended: bool = False
    is_new: bool = True
    is_written: bool = False


class Accumulator:
    """Holds totals, not increments, so a write that failed is simply made again."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.tracks, self.watches = Tracks(), Watches()
        self.changed_runs: set[Run] = set()
        self._dwell: dict[tuple[str, int, Run], defaultdict[Cell, float]] = {}
        self._changed_dwell: set[tuple[str, int, Run]] = set()
        self._episodes: dict[object, EpisodeEntry] = {}
        self._of_person: dict[tuple[int, str], list[EpisodeEntry]] = {}
        self._was_watching = False
        self._elapsed_s = 0.0

    def add_people(self, people: People) -> None:
        was_watching, self._was_watching = self._was_watching, bool(people.cameras)
        if not people.cameras:
            return
        before = self.timeline.run
        last_s = before.end_s if before else 0.0
        run = self.timeline.advance(people.time_s, people.session)
        self.changed_runs.add(run)
        step_s = run.end_s - last_s if run is before else 0.0
        self._elapsed_s += step_s
        is_observed = was_watching and 0 < step_s <= MAX_STEP_S
        if is_observed:
            self.watches.add(run, people, last_s)
        for person in people.people:
            xy_map = _point(person.position_map)
            if is_observed:
                self.tracks.add(run, person.id, xy_map, last_s)
                verbs = {activity.verb for activity in person.interactions}
                for layer in {PRESENCE, person.posture} - verbs:
                    if layer:
                        self._add_time(run, layer, xy_map, step_s)
            for activity in person.interactions:
                entry = self._entry(run, person.id, activity)
                if not entry.has_ended:
                    entry.xy_map = xy_map or entry.xy_map
                    entry.cameras = entry.cameras.union(person.cameras)
                    self._move_end(run, entry, activity, people.time_s - activity.start_s)

    def add_episode(self, episode: Episode) -> None:
        """Only ends matter here: `People` already lists each episode that is under way."""
        if episode.end_s is None or episode.recovered:
            return
        run = self.timeline.run or self.timeline.advance(episode.end_s)
        entry = self._episodes.get(_key(episode.person, episode))
        entry = entry or self._entry(run, episode.person, episode)
        mean_map = _point(episode.position_map)
        entry.xy_map = entry.xy_map or mean_map
        self._move_end(run, entry, episode, episode.end_s - episode.start_s)
        entry.xy_map = mean_map or entry.xy_map
        entry.cameras = entry.cameras.union(episode.cameras)
        entry.has_ended = True

    def changed_episodes(self) -> list[EpisodeEntry]:
        return [entry for entry in self._episodes.values() if not entry.is_written]

    def changed_dwell(self) -> list[tuple[str, int, Run, dict[Cell, float]]]:
        """Layer, slot, run and the seconds in each cell."""
        return [(*key, self._dwell[key]) for key in self._changed_dwell]

    def mark_written(self) -> None:
        """Also forgets what can no longer change."""
        run = self.timeline.run
        recent_s = run.end_s - BREAK_S if run else 0.0
        self._dwell = {
            key: cells
            for key, cells in self._dwell.items()
            if key[2] is run and key[1] >= recent_s // SLOT_S
        }
        self._episodes = {
            key: entry
            for key, entry in self._episodes.items()
            if not entry.is_written or entry.seen_s >= self._elapsed_s - BREAK_S
        }
        self._of_person = {}
        for entry in self._episodes.values():
            entry.is_written, entry.is_new = True, False
            self._of_person.setdefault((entry.person, entry.verb), []).append(entry)
        for each in self.changed_runs:
            each.written_s = each.end_s
        self._changed_dwell.clear()
        self.changed_runs.clear()
        self.tracks.mark_written(run)
        self.watches.changed.clear()

    def _entry(self, run: Run, person: int, what: Activity | Episode) -> EpisodeEntry:
        key = _key(person, what)
        entry, start_s, missed_s = self._episodes.get(key), what.start_s + run.offset_s, 0.0
        if entry and entry.run is not run and (entry.run.may_repeat or run.may_repeat):
            # What may be a replay is counted or left out as a whole, so no episode can span it.
            self._episodes[entry] = entry
            missed_s, start_s = max(run.start_s - start_s, 0), max(run.start_s, start_s)
        elif entry:
            return entry
        others = self._of_person.setdefault((person, what.verb), [])
        # The table's key has no object in it, and one person can start to hold two at once.
        while any(each.start_s == start_s and each.run is run for each in others):
            start_s += _APART_S
        end_s = max(start_s, run.start_s)
        entry = EpisodeEntry(run, person, what.verb, what.id, start_s, end_s, missed_s)
        self._episodes[key] = entry
        others.append(entry)
        return entry

    def _move_end(
        self, run: Run, entry: EpisodeEntry, what: Activity | Episode, lasted_s: float
    ) -> None:
        """A verb's layer follows its episodes, which start and end earlier than they are known."""
        end_s = entry.start_s + max(lasted_s - entry.missed_s, 0)
        # Time in which the person did the same with another object is in the layer already.
        others = self._of_person[entry.person, entry.verb]
        ends_s = [each.end_s for each in others if each is not entry and each.run is entry.run]
        gained_s = max([end_s, *ends_s]) - max([entry.end_s, *ends_s])
        if entry.run is run or (run.end_s > run.start_s and not run.may_repeat):
            self._add_time(run, what.verb, entry.xy_map, gained_s)
        entry.end_s, entry.score, entry.is_written = end_s, what.score, False
        entry.object, entry.seen_s = what.object or "", self._elapsed_s
        entry.run.longest_episode_s = max(entry.run.longest_episode_s, end_s - entry.start_s)
        self.changed_runs.update((run, entry.run))

    def _add_time(self, run: Run, layer: str, xy_map: Point | None, seconds: float) -> None:
        # The time lies before the run's end, which may be the first instant of the next slot.
        key = (layer, int(max(run.end_s - 5e-4, run.start_s) // SLOT_S), run)
        if key not in self._dwell:
            self._dwell[key] = defaultdict(float)
        cell = xy_map and (int(xy_map[0] // CELL_M), int(xy_map[1] // CELL_M))
        self._dwell[key][cell] += seconds
        self._changed_dwell.add(key)


def _key(person: int, what: Activity | Episode) -> object:
    return what.id or (what.start_s, person, what.verb)


def _point(position_map: Floats | None) -> Point | None:
    if position_map is None:
        return None
    x, y = position_map[:2].tolist()
    return (x, y) if abs(x) + abs(y) < 1e8 else None  # Also false for NaN.
