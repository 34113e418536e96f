"""The report's figures for each zone, gathered in one pass over the store's days."""

from dataclasses import dataclass
from math import nan

import numpy as np

from hoi_mapping.floor.zones import WHOLE_SITE
from hoi_mapping.outputs.report.timeline import column_buckets
from hoi_mapping.store.days import PEAK, PERSON_S, UNKNOWN_S, WATCHED_S
from hoi_mapping.store.occupancy import ZoneOccupancy, occupancy_rows
from hoi_mapping.store.reader import Period, Store
from hoi_mapping.store.schema import PRESENCE, SLOT_S, SLOTS_A_DAY
from hoi_mapping.store.summaries import days
from hoi_mapping.store.totals import Buckets, Totals, overall
from hoi_perception.util.arrays import Floats


@dataclass(frozen=True, slots=True)
class ZoneFigures:
    total: ZoneOccupancy
    typical_stay_s: float
    """The median."""
    is_partly_unknown: bool
    spent_s: dict[str, float]
    """By layer."""
    week: Floats
    """(weekday, hour, figure)"""
    present_s: Floats
    """By hour of the day. Unlike occupancy, schema 1 has it too."""

    @property
    def name(self) -> str:
        return self.total.zone

    @property
    def is_watched(self) -> bool:
        return self.total.watched_s > 0

    def means(self, over: int | None = None) -> list[float]:
        """People for each hour and weekday, or joined `over` one axis. NaN where not watched."""
        figures = self.week if over is None else overall(self.week, over)
        watched_s = np.where(figures[..., WATCHED_S] > 0, figures[..., WATCHED_S], nan)
        return list((figures[..., PERSON_S] / watched_s).tolist())


@dataclass(frozen=True, slots=True)
class Figures:
    zones: list[ZoneFigures]
    site: ZoneFigures
    peak_s: float
    """The start of the first quarter of an hour with the site's peak."""
    episodes: dict[str, int]
    timeline: Totals


def figures_of(store: Store, period: Period) -> Figures:
    names, layers = [*store.zones(), WHOLE_SITE], [*dict.fromkeys([PRESENCE, *store.layer_names()])]
    slots = period.slots
    timeline = Totals(column_buckets(slots), len(names) - 1, layers)
    week = Totals(Buckets.of_usual_week(slots), len(names) - 1, [PRESENCE])
    stay_zones, stays_s = [np.zeros(0, np.uint32)], [np.zeros(0, np.float32)]
    peak, peak_slot = 0.0, slots.start
    bounds_s = np.array([slots.start, slots.stop], float) * SLOT_S
    for day in days(store, period):
        timeline.add(day)
        week.add(day)
        visits = day.visits[slice(*day.visits["start_s"].searchsorted(bounds_s))]
        stay_zones.append(visits["zone"].copy())
        stays_s.append((visits["end_s"] - visits["start_s"]).astype(np.float32))
        midnight = day.number * SLOTS_A_DAY
        first = max(slots.start - midnight, 0)
        peaks = day.occupancy[first : slots.stop - midnight, -1, PEAK]
        if peaks.max(initial=0) > peak:
            peak, peak_slot = float(peaks.max()), midnight + first + int(peaks.argmax())
    zone_of_stay, stay_s = np.concatenate(stay_zones), np.concatenate(stays_s)
    totals, spent_s = overall(timeline.occupancy), timeline.spent.sum(axis=0)
    *zones, site = (
        ZoneFigures(
            occupancy_rows(name, (period.since_s, period.until_s), totals[index, None])[0],
            float(np.median(own_s)) if len(own_s := stay_s[zone_of_stay == index]) else nan,
            bool(totals[index, UNKNOWN_S]),
            dict(zip(layers, spent_s[index].tolist(), strict=True)),
            week.occupancy[:, index].reshape(7, 24, -1),
            week.spent[:, index, 0].reshape(7, 24).sum(axis=0),
        )
        for index, name in enumerate(names)
    )
    zones.sort(key=lambda zone: (-zone.spent_s[PRESENCE], not zone.is_watched))
    episodes = dict(zip(layers, map(int, timeline.episodes.sum(axis=0)), strict=True))
    return Figures(zones, site, peak_slot * SLOT_S, episodes, timeline)
