"""Writes the report from a store: one HTML file with no script, which loads nothing."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.layers import Layer, busiest_spots
from hoi_mapping.floor.zones import Zones
from hoi_mapping.outputs.palette import colour
from hoi_mapping.outputs.report import formatting, timeline
from hoi_mapping.outputs.report.cameras import cameras_of
from hoi_mapping.outputs.report.figures import Figures, figures_of
from hoi_mapping.outputs.report.floor_plan import Plan
from hoi_mapping.store.queries import latest_map, past_episodes
from hoi_mapping.store.reader import ALWAYS, COUNTED, Period, Store, read_store
from hoi_mapping.store.schema import DAY_S, PRESENCE
from hoi_mapping.store.summaries import catch_up
from hoi_perception.classes import POSTURES
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import atomic_write

MAX_DRAWN_EPISODES = 2000
STRAY_SHARE = 1e-4
"""A cell with less of a layer's time does not widen the plan."""
_SIGNATURE = b'<meta name="generator" content="hoi report">'


@dataclass(frozen=True, slots=True)
class Activity:
    """A verb, a posture or presence."""

    name: str
    total_s: float
    episodes: int
    seconds_by_zone: dict[str, float]
    layer: Layer
    """On the period's last map."""

    @property
    def placed_s(self) -> float:
        return float(self.layer.seconds.sum())

    @property
    def main_zone(self) -> str | None:
        used = {name: seconds for name, seconds in self.seconds_by_zone.items() if seconds > 0}
        return max(used, key=used.__getitem__, default=None)

    def used_map(self) -> Floats:
        seconds = self.layer.seconds
        cells = np.argwhere(seconds > seconds.max() * STRAY_SHARE)
        return self.layer.grid.to_map(cells[:, ::-1] + 0.5)


def gather(store: Store, period: Period) -> dict[str, Any]:
    """The template's variables."""
    span = store.span(period)
    if span is None:
        return {"span": None}
    recorded = Period(span[0], max(span[1], span[0] + 1e-3))
    figures, map_number = figures_of(store, recorded), latest_map(store, period)
    everyone, *others = (
        Activity(
            name,
            total_s,
            figures.episodes[name],
            {zone.name: zone.spent_s[name] for zone in figures.zones},
            store.layer(name, period, map_number),
        )
        for name, total_s in figures.site.spent_s.items()
        if total_s or name == PRESENCE
    )
    others.sort(key=lambda each: -each.total_s)
    verbs = [each for each in others if each.name not in POSTURES]
    cameras = cameras_of(store, recorded, map_number)
    content = {
        "span": span,
        "figures": figures,
        "everyone": everyone,
        "verbs": verbs,
        "postures": [each for each in others if each.name in POSTURES],
        "cameras": cameras,
        "is_remade": len({run.map for run in store.runs(period)}) > 1,
        **_hours(figures),
        **_timeline(store, recorded, figures, verbs),
    }
    if everyone.placed_s or any(camera.seen for camera in cameras):
        used_map = np.vstack([each.used_map() for each in (everyone, *others)])
        plan = Plan(store.floor(map_number), store.zones(map_number), used_map, cameras)
        spots = {
            each.name: next(busiest_spots(each.layer.seconds, each.layer.grid))[0]
            for each in verbs
            if each.placed_s
        }
        content |= {"plan": plan, "pins": plan.pins(spots)}
    return content


def _hours(figures: Figures) -> dict[str, Any]:
    """The hours of the day that are worth a column, and the one with the most people."""
    means = np.array(figures.site.means(over=0))
    used = np.flatnonzero(figures.site.present_s)
    used = used if len(used) else np.flatnonzero(means >= 0)
    hours = range(max(used[0] - 1, 0), min(used[-1] + 2, 24)) if len(used) else range(0)
    return {"hours": hours, "busiest_hour": int(figures.site.present_s.argmax())}


def _timeline(
    store: Store, period: Period, figures: Figures, verbs: list[Activity]
) -> dict[str, Any]:
    if period.until_s - period.since_s <= DAY_S:
        episodes = list(islice(past_episodes(store, period), MAX_DRAWN_EPISODES + 1))
        if 0 < len(episodes) <= MAX_DRAWN_EPISODES:
            running = [(run.start_s, run.end_s) for run in store.runs(period) if not run.has_tracks]
            running += store.select(
                f"SELECT start_s, end_s FROM watches WHERE start_s BETWEEN ? AND ? AND {COUNTED}",
                *(period.since_s - DAY_S, period.until_s),
            )
            return {"lanes": timeline.lanes(episodes, running, period.since_s, period.until_s)}
    return {"columns": timeline.columns(figures.timeline, [each.name for each in verbs])}


def write_report(
    store: Path,
    page: Path,
    period: Period = ALWAYS,
    site: tuple[Zones, Raster | None] | None = None,
) -> None:
    """Replaces an earlier report, but no other file. `site` has other zones, and their floor."""
    if page.exists() and not _is_replaceable(page):
        raise UserError(f"{page} exists and is not a report; choose another file")
    catch_up(store, period)
    with read_store(store) as opened:
        if site:
            opened.use_zones(*site)
        content = gather(opened, period)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        duration=formatting.duration,
        named=formatting.title,
        percent=formatting.percent,
        people=formatting.people,
        colour=colour,
    )
    page_template = templates.get_template("page.html")
    html = page_template.render(content, spanning=formatting.span, label=formatting.label)
    with atomic_write(page) as temporary:
        temporary.write_text(html, encoding="utf-8")


def _is_replaceable(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as existing:
        start = existing.read(512)
    return not start or _SIGNATURE in start
