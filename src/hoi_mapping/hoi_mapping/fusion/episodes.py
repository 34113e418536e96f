"""From classes that flicker frame by frame to episodes with one start and one end."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from hoi_mapping.floor.zones import Zones, zones_at
from hoi_mapping.fusion.clocks import Timeline
from hoi_mapping.fusion.durations import exceeds, reaches
from hoi_mapping.fusion.evidence import ClassKey, Evidence, class_key
from hoi_mapping.records import Activity, Episode
from hoi_mapping.settings.fusion import FusionSettings
from hoi_perception import classes
from hoi_perception.records import Interaction
from hoi_perception.util.arrays import Floats

_KEEP_FRACTION = 0.7
"""Once begun, an interaction goes on while its score is over this share of the threshold."""
_DRAIN_RATE = 0.5
"""Before an episode starts, each second without the class cancels this many seconds with it."""


@dataclass(slots=True)
class _Run:
    """An interval in which one person does one verb with one kind of object.

    It is an episode once it has an id.
    """

    person: int
    verb: str
    start_s: float
    last_s: float
    start_after_s: float
    credit_s: float = 0.0
    active_s: float = 0.0
    id: str = ""
    offset_s: float = 0.0
    """The timeline's when it was announced. Its end is dated by the same clock."""
    samples: int = 0
    scores: defaultdict[str | None, float] = field(default_factory=lambda: defaultdict(float))
    cameras: set[str] = field(default_factory=set)
    placed_samples: int = 0
    position_map: Floats | None = None

    @property
    def object(self) -> str | None:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def score(self) -> float:
        return sum(self.scores.values()) / self.samples

    def add(self, time_s: float, interaction: Interaction, position_map: Floats | None) -> None:
        self.last_s = time_s
        self.samples += 1
        self.scores[interaction.object] += interaction.score
        if position_map is not None:
            self.placed_samples += 1
            mean = position_map if self.position_map is None else self.position_map
            self.position_map = mean + (position_map - mean) / self.placed_samples


@dataclass(slots=True)
class _History:
    seen_s: float
    runs: dict[ClassKey, _Run] = field(default_factory=dict)


class Episodes:
    def __init__(
        self, settings: FusionSettings, zones: Zones, timeline: Timeline, ids: Iterator[str]
    ) -> None:
        self._settings, self._zones, self._timeline, self._ids = settings, zones, timeline, ids
        self._people: dict[int, _History] = {}
        self._events: list[Episode] = []

    def update(
        self, person: int, time_s: float, evidence: Evidence, position_map: Floats | None
    ) -> None:
        """Take what was seen of a person at `time_s`. A time that is not new changes nothing."""
        history = self._people.get(person)
        if history is None:
            history = self._people[person] = _History(time_s)
        elif time_s <= history.seen_s:
            return
        before_s, history.seen_s = history.seen_s, time_s
        elapsed_s = time_s - before_s
        reported = set(map(class_key, evidence.reported))
        for verb, kind in sorted(reported - history.runs.keys()):
            start_after_s = self._settings.start_after_s or classes.start_after_s(verb)
            history.runs[verb, kind] = _Run(person, verb, time_s, time_s, start_after_s)
        for key, run in list(history.runs.items()):
            best = evidence.best(key)
            if best and (key in reported or best.score >= _KEEP_FRACTION * evidence.threshold):
                if run.last_s == before_s and not exceeds(elapsed_s, self._settings.end_after_s):
                    run.active_s += elapsed_s
                run.add(time_s, best, position_map)
                run.cameras.update(evidence.cameras)
            # However slow the camera, one frame alone never opens an episode.
            change_s = min(elapsed_s, run.start_after_s / 2)
            run.credit_s += change_s if key in reported else -_DRAIN_RATE * change_s
            if run.id:
                if exceeds(time_s - run.last_s, self._settings.end_after_s):
                    self._close(history.runs.pop(key))
            elif reaches(run.credit_s, run.start_after_s):
                run.id, run.offset_s = next(self._ids), self._timeline.offset_s
                self._events.append(self._episode(run, has_ended=False))
            elif exceeds(0, run.credit_s):
                del history.runs[key]

    def under_way(self, person: int) -> list[Activity]:
        offset_s = self._timeline.offset_s
        return [
            Activity(
                run.verb, run.object, run.score, run.start_s + offset_s, None, run.id, run.active_s
            )
            for run in self._people[person].runs.values()
            if run.id
        ]

    def forget(self, seen_before_s: float, but: frozenset[int] = frozenset()) -> None:
        """End the episodes of the people who have not been seen since that time."""
        for person, history in list(self._people.items()):
            if exceeds(seen_before_s, history.seen_s) and person not in but:
                for run in self._people.pop(person).runs.values():
                    self._close(run)

    def ends_if_stopped(self) -> list[Episode]:
        runs = (run for history in self._people.values() for run in history.runs.values())
        return [self._episode(run, has_ended=True) for run in runs if run.id]

    def take_events(self) -> tuple[Episode, ...]:
        """The starts and ends since the last call."""
        events, self._events = self._events, []
        return tuple(events)

    def _close(self, run: _Run) -> None:
        if run.id:
            self._events.append(self._episode(run, has_ended=True))

    def _episode(self, run: _Run, has_ended: bool) -> Episode:
        position_map = run.position_map
        return Episode(
            person=run.person,
            verb=run.verb,
            object=run.object,
            start_s=run.start_s + run.offset_s,
            end_s=run.last_s + run.offset_s if has_ended else None,
            score=run.score,
            position_map=position_map,
            id=run.id,
            zones=() if position_map is None else zones_at(self._zones, position_map[None, :2])[0],
            cameras=tuple(sorted(run.cameras)),
        )
