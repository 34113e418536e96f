"""Writes the report from a store: one HTML file with no script, which loads nothing."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from hoi_mapping.floor.layers import Layer, busiest_spots, cells_in
from hoi_mapping.floor.zones import Zones
from hoi_mapping.outputs.palette import colour
from hoi_mapping.outputs.report import formatting, timeline
from hoi_mapping.outputs.report.floor_plan import Plan
from hoi_mapping.outputs.report.formatting import local_s
from hoi_mapping.store.queries import past_episodes
from hoi_mapping.store.reader import ALWAYS, Period, Store, read_store
from hoi_mapping.store.schema import PRESENCE
from hoi_perception.classes import POSTURES
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import atomic_write

MAX_DRAWN_EPISODES = 2000
STRAY_SHARE = 1e-4
"""A cell with less of a layer's time does not widen the plan."""
_SIGNATURE = b'<meta name="generator" content="hoi report">'


@dataclass(frozen=True, slots=True)
class Summary:
    """Of one layer."""

    name: str
    layer: Layer
    seconds_by_cell: Floats
    seconds_by_zone: dict[str, float]

    @property
    def placed_s(self) -> float:
        return float(self.seconds_by_cell.sum())

    @property
    def main_zone(self) -> str | None:
        used = {name: seconds for name, seconds in self.seconds_by_zone.items() if seconds > 0}
        return max(used, key=used.__getitem__, default=None)

    def used_map(self) -> Floats:
        least_s = self.seconds_by_cell.max() * STRAY_SHARE
        return self.layer.grid.to_map(np.argwhere(self.seconds_by_cell > least_s)[:, ::-1] + 0.5)


def gather(store: Store, period: Period) -> dict[str, Any]:
    """The template's variables."""
    zones, span = store.zones(), store.span(period)
    summaries = [_summarise(name, store.layer(name, period), zones) for name in store.layer_names()]
    summaries = [each for each in summaries if each.layer.total_s > 0]
    summaries.sort(key=lambda each: (each.name != PRESENCE, -each.layer.total_s))
    if span is None or not summaries or summaries[0].name != PRESENCE:
        return {"span": span, "everyone": None}

    everyone, *others = summaries
    counts = store.episode_counts(period)
    postures = [each for each in others if each.name in POSTURES]
    verbs = [each for each in others if each.name not in POSTURES]
    content = {
        "span": span,
        "everyone": everyone,
        "verbs": verbs,
        "postures": postures,
        "counts": counts,
        **_by_hour(everyone.layer, zones),
    }
    if 0 < sum(counts.values()) <= MAX_DRAWN_EPISODES and span[1] - span[0] <= timeline.DAY_S:
        content["lanes"] = timeline.lanes(past_episodes(store, period), *span)
    else:
        content["columns"] = timeline.columns(
            {each.name: each.layer for each in (everyone, *verbs)}
        )
    if everyone.placed_s:
        plan = Plan(store.floor(), zones, np.vstack([each.used_map() for each in summaries]))
        spots = {
            each.name: next(busiest_spots(each.seconds_by_cell, each.layer.grid))[0]
            for each in verbs
            if each.placed_s
        }
        content |= {"plan": plan, "pins": plan.pins(spots)}
    return content


def _summarise(name: str, layer: Layer, zones: Zones) -> Summary:
    seconds = layer.seconds_by_cell()
    by_zone = {zone: float(seconds[cells_in(zones[zone], layer.grid)].sum()) for zone in zones}
    return Summary(name, layer, seconds, by_zone)


def _by_hour(everyone: Layer, zones: Zones) -> dict[str, Any]:
    """Seconds in each hour of the day, over all days; and the hours that are worth a column."""
    hours = (local_s(everyone.slot_starts_s) // 3600 % 24).astype(int)
    overall = np.bincount(hours, everyone.slot_totals_s, 24)
    by_zone = {
        name: np.bincount(hours, everyone.seconds_by_slot(corners), 24).tolist()
        for name, corners in zones.items()
    }
    used = np.flatnonzero(overall)
    return {
        "hours": range(max(used[0] - 1, 0), min(used[-1] + 2, 24)),
        "busiest_hour": int(overall.argmax()),
        "overall_by_hour": overall.tolist(),
        "zones_by_hour": dict(sorted(by_zone.items(), key=lambda zone: -sum(zone[1]))),
    }


def write_report(store: Path, page: Path, period: Period = ALWAYS) -> None:
    """Replaces an earlier report, but no other file."""
    if page.exists() and not _is_replaceable(page):
        raise UserError(f"{page} exists and is not a report; choose another file")
    with read_store(store) as opened:
        content = gather(opened, period)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(duration=formatting.duration, named=formatting.title, colour=colour)
    html = templates.get_template("page.html").render(content, spanning=formatting.span)
    with atomic_write(page) as temporary:
        temporary.write_text(html, encoding="utf-8")


def _is_replaceable(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as existing:
        start = existing.read(512)
    return not start or _SIGNATURE in start
