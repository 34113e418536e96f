"""From classes that flicker frame by frame to episodes with one start and one end."""

from collections import defaultdict
from dataclasses import dataclass, field

from hoi_mapping.fusion.evidence import Evidence
from hoi_mapping.records import Episode
from hoi_mapping.settings.fusion import FusionSettings
from hoi_perception.records import Interaction
from hoi_perception.util.arrays import Floats

_KEEP_FRACTION = 0.7
"""Once begun, an interaction goes on while its score is over this share of the threshold."""
_DRAIN_RATE = 0.5
"""Before an episode starts, each second without the class cancels this many seconds with it."""


@dataclass(slots=True)
class _Run:
    """An interval in which one person does one verb. It may become an episode."""

    start_s: float
    last_s: float
    credit_s: float = 0.0
    is_open: bool = False
    samples: int = 0
    scores: defaultdict[str | None, float] = field(default_factory=lambda: defaultdict(float))
    placed_samples: int = 0
    position_map: Floats | None = None

    def add(self, time_s: float, interaction: Interaction, position_map: Floats | None) -> None:
        self.last_s = time_s
        self.samples += 1
        self.scores[interaction.object] += interaction.score
        if position_map is not None:
            self.placed_samples += 1
            mean = position_map if self.position_map is None else self.position_map
            self.position_map = mean + (position_map - mean) / self.placed_samples

    def episode(self, person: int, verb: str, end_s: float | None = None) -> Episode:
        name = max(self.scores, key=self.scores.__getitem__)
        score = sum(self.scores.values()) / self.samples
        return Episode(person, verb, name, self.start_s, end_s, score, self.position_map)


@dataclass(slots=True)
class _History:
    seen_s: float
    runs: dict[str, _Run] = field(default_factory=dict)


class Episodes:
    def __init__(self, settings: FusionSettings) -> None:
        self._settings = settings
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
        # However slow the camera, one frame alone never opens an episode.
        elapsed_s = min(time_s - history.seen_s, self._settings.start_after_s / 2)
        history.seen_s = time_s
        reported = {interaction.verb for interaction in evidence.reported}
        for verb in sorted(reported - history.runs.keys()):
            history.runs[verb] = _Run(time_s, time_s)
        for verb, run in list(history.runs.items()):
            best = evidence.best(verb)
            if best is not None and best.score >= _KEEP_FRACTION * evidence.threshold:
                run.add(time_s, best, position_map)
            run.credit_s += elapsed_s if verb in reported else -_DRAIN_RATE * elapsed_s
            if run.is_open:
                if time_s - run.last_s > self._settings.end_after_s:
                    self._close(person, verb)
            elif run.credit_s >= self._settings.start_after_s:
                run.is_open = True
                self._events.append(run.episode(person, verb))
            elif run.credit_s < 0:
                self._close(person, verb)

    def under_way(self, person: int) -> list[Episode]:
        runs = self._people[person].runs
        return [run.episode(person, verb) for verb, run in runs.items() if run.is_open]

    def forget(self, seen_before_s: float, but: frozenset[int] = frozenset()) -> None:
        """End the episodes of the people who have not been seen since that time."""
        for person, history in list(self._people.items()):
            if history.seen_s < seen_before_s and person not in but:
                for verb in list(history.runs):
                    self._close(person, verb)
                del self._people[person]

    def take_events(self) -> tuple[Episode, ...]:
        """The starts and ends since the last call."""
        events, self._events = self._events, []
        return tuple(events)

    def _close(self, person: int, verb: str) -> None:
        run = self._people[person].runs.pop(verb)
        if run.is_open:
            self._events.append(run.episode(person, verb, run.last_s))
