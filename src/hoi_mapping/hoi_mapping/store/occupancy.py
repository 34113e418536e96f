"""Occupancy, visits and use, by zone and period. What is not known is NaN or None, never 0."""

import time
from collections.abc import Iterator, Sequence
from math import nan
from typing import NamedTuple, get_args

import numpy as np

from hoi_mapping.floor.zones import WHOLE_SITE
from hoi_mapping.store import days as figure
from hoi_mapping.store.names import activity_named, zone_named
from hoi_mapping.store.reader import ALWAYS, Period, Store
from hoi_mapping.store.schema import PRESENCE
from hoi_mapping.store.summaries import days
from hoi_mapping.store.totals import LENGTHS_S, Buckets, By, Totals
from hoi_perception.classes import POSTURES, VERBS, normalise_text
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError, unknown_name

EVERY_ACTIVITY = "all"
MAX_ZONE_PERIODS = 3_000_000


class ZoneOccupancy(NamedTuple):
    zone: str
    start_s: float
    end_s: float
    peak: int | None
    mean: float
    """Over the time watched."""
    occupied_s: float
    watched_s: float
    occupied_share: float
    coverage: float
    """The share of the zone's floor in view while it was watched."""
    visits: int | None
    """Those that began in the period."""
    mean_stay_s: float


class Visit(NamedTuple):
    zone: str
    run: int
    person: int
    start_s: float
    end_s: float
    duration_s: float


class ZoneHour(NamedTuple):
    zone: str
    start_s: float
    duration_s: float
    """Summed over people: two people for a whole hour give 7200."""
    activity: str
    watched_s: float


def covered_period(store: Store, period: Period) -> Period | None:
    """An open end stops where the store does, and no answer reaches into the future."""
    first_s, last_s = store.span() or (period.until_s, period.since_s)
    since_s = first_s if period.since_s <= ALWAYS.since_s else period.since_s
    is_open = period.until_s >= ALWAYS.until_s
    latest_s = last_s if is_open and since_s == first_s else max(last_s, time.time())
    until_s = min(period.until_s, latest_s)
    return Period(since_s, until_s) if since_s < until_s else None


def add_up(store: Store, period: Period, by: str, layers: Sequence[str] = ()) -> Totals:
    if by not in get_args(By):
        raise UserError(unknown_name("period", by, get_args(By)))
    covered, zones = covered_period(store, period), len(store.zones())
    buckets = Buckets.of(covered.slots if covered else range(0), LENGTHS_S.get(by))
    if len(buckets) * (zones + 1) > MAX_ZONE_PERIODS:
        raise UserError(
            f"that is too long a period to give by {by}; ask for less, or by day or week"
        )
    totals = Totals(buckets, zones, layers)
    for day in days(store, period):
        totals.add(day)
    return totals


def zone_occupancy(
    store: Store, period: Period, zone: str = "", by: str = "hour"
) -> Iterator[ZoneOccupancy]:
    """A row for each zone and period, watched or not. The whole site comes last."""
    chosen = _chosen(store, zone, [*store.zones(), WHOLE_SITE])
    totals = add_up(store, period, by)
    edges_s = totals.buckets.edges_s.astype(float).tolist()
    for name, index in chosen.items():
        yield from occupancy_rows(name, edges_s, totals.occupancy[:, index])


def occupancy_rows(name: str, edges_s: Sequence[float], figures: Floats) -> list[ZoneOccupancy]:
    """`figures` are one zone's, for each of the periods between `edges_s`."""
    seen = np.where(figures[:, figure.WATCHED_S, None] > 0, figures, nan).T
    watched_s, visits = seen[figure.WATCHED_S], seen[figure.VISITS]
    columns = (
        _counts(seen[figure.PEAK]),
        (seen[figure.PERSON_S] / watched_s).tolist(),
        seen[figure.OCCUPIED_S].tolist(),
        _watched_s(figures).tolist(),
        (seen[figure.OCCUPIED_S] / watched_s).tolist(),
        (seen[figure.COVERED_S] / watched_s).tolist(),
        _counts(visits),
        (seen[figure.STAY_S] / np.where(visits > 0, visits, nan)).tolist(),
    )
    rows = zip([name] * len(figures), edges_s[:-1], edges_s[1:], *columns, strict=True)
    return list(map(ZoneOccupancy._make, rows))


def _counts(values: Floats) -> list[int | None]:
    return [int(each) if each == each else None for each in values.tolist()]


def _watched_s(figures: Floats) -> Floats:
    watched_s = figures[..., figure.WATCHED_S]
    return np.where((watched_s == 0) & (figures[..., figure.UNKNOWN_S] > 0), nan, watched_s)


def past_visits(store: Store, period: Period, zone: str = "") -> Iterator[Visit]:
    """Whole visits that overlap the period, oldest first."""
    names = np.array([*store.zones(), WHOLE_SITE], object)
    chosen = list(_chosen(store, zone, names.tolist()).values())
    for day in days(store, period, with_earlier_visits=True):
        found = day.visits[np.isin(day.visits["zone"], chosen)]
        found = found[(found["end_s"] >= period.since_s) & (found["start_s"] < period.until_s)]
        columns = [names[found["zone"]], *(found[name] for name in Visit._fields[1:5])]
        columns.append(found["end_s"] - found["start_s"])
        yield from map(Visit._make, zip(*(each.tolist() for each in columns), strict=True))


def zone_use(
    store: Store, period: Period, zone: str = "", activity: str = "", by: str = "hour"
) -> Iterator[ZoneHour]:
    """A period with no use has a row only if the zone was watched, so a 0 can be trusted."""
    chosen, totals, spent = _use(store, period, zone, activity or PRESENCE, by)
    starts_s, layers = totals.buckets.edges_s.astype(float), np.array(totals.layers, object)
    for name, index in chosen.items():
        buckets, picks = np.nonzero(~np.isnan(spent[:, index]))
        watched_s = _watched_s(totals.occupancy[buckets, index])
        columns = (starts_s[buckets], spent[buckets, index, picks], layers[picks], watched_s)
        rows = zip([name] * len(picks), *(each.tolist() for each in columns), strict=True)
        yield from map(ZoneHour._make, rows)


def use_sheet(
    store: Store, period: Period, zone: str = "", activity: str = "", by: str = "total"
) -> tuple[list[str], Iterator[tuple[object, ...]]]:
    """The activities, and for each zone and period: zone, start, time watched, and their times."""
    chosen, totals, spent = _use(store, period, zone, activity or EVERY_ACTIVITY, by)
    watched_s = _watched_s(totals.occupancy)
    return totals.layers, (
        (name, start_s, float(watched_s[bucket, index]), *spent[bucket, index].tolist())
        for name, index in chosen.items()
        for bucket, start_s in enumerate(totals.buckets.edges_s[:-1].tolist())
    )


def _use(
    store: Store, period: Period, zone: str, activity: str, by: str
) -> tuple[dict[str, int], Totals, Floats]:
    if not (store.zones() or zone):
        raise UserError("the store has no zones; name some under `zones` in the site file")
    chosen, recorded = _chosen(store, zone, list(store.zones())), store.layer_names()
    if normalise_text(activity) == EVERY_ACTIVITY and activity not in recorded:
        layers = list(dict.fromkeys([PRESENCE, *VERBS, *POSTURES, *recorded]))
    else:
        layers = [activity_named(store, activity)]
    totals = add_up(store, period, by, layers)
    spent, is_watched = totals.spent, totals.occupancy[..., figure.WATCHED_S] > 0
    is_unplaced = spent[:, -1].any() and not (spent[:, :-1].any() or is_watched[:, :-1].any())
    if (
        is_unplaced
        and WHOLE_SITE not in chosen
        and not store.layer(layers[0], period).seconds.any()
    ):
        raise UserError("no positions were recorded; place a camera with `hoi calibrate`")
    spent[(spent == 0) & ~is_watched[..., None]] = nan
    return chosen, totals, spent


def _chosen(store: Store, zone: str, by_default: list[str]) -> dict[str, int]:
    """Each one's index in the summaries."""
    names = [*store.zones(), WHOLE_SITE]
    return {name: names.index(name) for name in ([zone_named(store, zone)] if zone else by_default)}
