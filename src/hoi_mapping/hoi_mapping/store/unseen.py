"""Puts into words which part of a question about the past no camera saw."""

from collections.abc import Sequence

from hoi_mapping.floor.zones import WHOLE_SITE
from hoi_mapping.store.days import COVERED_S, UNKNOWN_S, WATCHED_S
from hoi_mapping.store.names import zone_named
from hoi_mapping.store.occupancy import add_up, covered_period
from hoi_mapping.store.reader import Period, Store

MOSTLY = 0.8
"""With this share of the time or the floor in view, an answer needs no caveat."""
_MAX_LISTED = 8


def unseen(store: Store, period: Period, zone: str = "") -> str:
    """Empty if cameras saw nearly all of it."""
    zone, asked = zone_named(store, zone), covered_period(store, period)
    if asked is None or store.span(period) is None:
        return "nothing was recorded in this period"
    [totals] = add_up(store, period, "total").occupancy
    figures = dict(zip([*store.zones(), WHOLE_SITE], totals, strict=True))
    site = figures.pop(WHOLE_SITE)
    figures = {zone: figures[zone]} if zone in figures else figures
    notes = []
    running = (site[WATCHED_S] + site[UNKNOWN_S]) / (asked.until_s - asked.since_s)
    if running < MOSTLY:
        notes.append(f"cameras were running for {_percent(running)} of this period")
    if site[UNKNOWN_S]:
        notes.append("what an earlier release stored has no occupancy, visits or camera coverage")
    elif unmapped := [name for name, each in figures.items() if each[UNKNOWN_S]]:
        notes.append(f"{listed(unmapped)} did not exist on an earlier map")
    if never := [n for n, each in figures.items() if not each[WATCHED_S] + each[UNKNOWN_S]]:
        notes.append(f"no camera saw {listed(never)}")
    for name, each in figures.items():
        if 0 < each[WATCHED_S] < MOSTLY * site[WATCHED_S]:
            share = _percent(each[WATCHED_S] / site[WATCHED_S])
            notes.append(f"{name!r} was in view for {share} of the time that cameras ran")
        if each[COVERED_S] < MOSTLY * each[WATCHED_S]:
            notes.append(f"cameras saw {_percent(each[COVERED_S] / each[WATCHED_S])} of {name!r}")
    more = ["`hoi query occupancy` has the rest"] * (len(notes) > _MAX_LISTED)
    return "; ".join(notes[:_MAX_LISTED] + more)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED} more" * (len(names) > _MAX_LISTED)
    return ", ".join(map(repr, names[:_MAX_LISTED])) + more


def _percent(share: float) -> str:
    return "under 1%" if share < 0.01 else f"{share:.0%}"
