"""The questions that `hoi query` and the services answer, each with what no camera saw of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from hoi_mapping.store import now, occupancy, queries
from hoi_mapping.store.reader import Period, Store
from hoi_mapping.store.unseen import unseen


@dataclass(frozen=True, slots=True)
class Question:
    row_type: Any
    rows: Callable[..., Iterable[Any]]
    """Takes the store, and `takes` as keywords."""
    takes: tuple[str, ...]
    caveat: Callable[..., str] = unseen
    """Takes the store, the zone and any period."""

    def ask(self, store: Store, **given: Any) -> tuple[Iterable[Any], str]:
        scope = {key: given[key] for key in ("zone", "period") if key in self.takes}
        asked = {key: given[key] for key in self.takes if given.get(key)}
        return self.rows(store, **asked), self.caveat(store, **scope)


def _unseen_places(store: Store, period: Period, zone: str) -> str:
    is_remade = len({run.map for run in store.runs(period)}) > 1
    notes = [unseen(store, period, zone), "time before the map was remade is left out" * is_remade]
    return "; ".join(filter(None, notes))


_PAST = ("period", "zone")
QUESTIONS = {
    "now": Question(now.Occupant, now.happening_now, ("zone", "activity"), now.unseen_now),
    "occupancy": Question(occupancy.ZoneOccupancy, occupancy.zone_occupancy, (*_PAST, "by")),
    "visits": Question(occupancy.Visit, occupancy.past_visits, _PAST),
    "episodes": Question(queries.PastEpisode, queries.past_episodes, (*_PAST, "activity")),
    "where": Question(queries.Place, queries.usual_places, (*_PAST, "activity"), _unseen_places),
    "use": Question(occupancy.ZoneHour, occupancy.zone_use, (*_PAST, "activity", "by")),
}
