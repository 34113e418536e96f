"""Keeps each day's summary in the store: packed for queries, and as hourly rows for SQL."""

import json
import logging
import math
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from hoi_mapping.floor.zones import WHOLE_SITE
from hoi_mapping.store.days import FIGURES, WATCHED_S, Day, summarise
from hoi_mapping.store.reader import ALWAYS, BLOCK_S, Period, Store, connect
from hoi_mapping.store.schema import BLOCK_DAYS, DAY_S, PRESENCE, SLOTS_A_DAY
from hoi_mapping.store.totals import HOUR_S, Buckets, Totals
from hoi_mapping.store.visits import FOLLOWED_S, VISIT

_MAX_FRESH_DAYS = 400
_MANY_DAYS = 200
_log = logging.getLogger(__name__)


def days(store: Store, period: Period, with_earlier_visits: bool = False) -> Iterator[Day]:
    """Each day on which something was recorded, in order. Stale ones are summarised afresh."""
    first, last = _numbers(period)
    earliest = first - FOLLOWED_S // DAY_S * with_earlier_visits
    found = store.select(
        "SELECT day, max(is_stale) FROM (SELECT day, 1 AS is_stale FROM stale_days"
        " WHERE day BETWEEN ?1 AND ?3 UNION ALL SELECT day, 0 FROM days WHERE day BETWEEN ?1 AND ?3"
        " AND (day >= ?2 OR visited_until_s >= ?4)) GROUP BY day",
        *(earliest, first, last, period.since_s),
    )
    layers = store.layer_names()
    if store.has_other_zones and len(found) > _MANY_DAYS and not store.fresh_days:
        _log.warning("going through %d days for these zones; a run stores them", len(found))
    for day, is_stale in found:
        if not (is_stale or store.has_other_zones):
            yield _load(store, day)
            continue
        summary = store.fresh_days.get(day) or summarise(store, day, layers)
        if len(store.fresh_days) < _MAX_FRESH_DAYS:
            store.fresh_days[day] = summary
        yield summary


def _numbers(period: Period) -> tuple[int, int]:
    return int(period.since_s // DAY_S), math.ceil(period.until_s / DAY_S) - 1


def _load(store: Store, day: int) -> Day:
    [(until_s, names, *blobs, visits)] = store.select(
        "SELECT visited_until_s, names, occupancy, spent, episodes, visits FROM days WHERE day = ?",
        day,
    )
    layers, zones = json.loads(names), len(store.zones()) + 1
    occupancy, spent, episodes = (np.frombuffer(blob, "<f4") for blob in blobs)
    return Day(
        day,
        layers,
        occupancy.reshape(SLOTS_A_DAY, zones, FIGURES),
        spent.reshape(SLOTS_A_DAY, zones, len(layers)),
        episodes.reshape(SLOTS_A_DAY, len(layers)),
        np.frombuffer(visits, VISIT),
        until_s,
    )


def catch_up(path: Path, period: Period = ALWAYS) -> None:
    """Stores the period's stale summaries, if it can, so that they need be made only once.

    The first command after a migration stores them all, which fills the SQL views.
    """
    with connect(path) as connection:
        [(_, _, file)] = connection.execute("PRAGMA database_list")
        if file:  # Otherwise this is a copy.
            period = period if connection.execute("SELECT 1 FROM days").fetchone() else ALWAYS
            query = "SELECT count(*) FROM stale_days WHERE day BETWEEN ? AND ?"
            if (count := connection.execute(query, _numbers(period)).fetchone()[0]) > _MANY_DAYS:
                _log.warning("summarising %d days of %s; this is needed only once", count, path)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = ON")
            for _ in refreshing(connection, period):
                pass


def refreshing(connection: sqlite3.Connection, period: Period = ALWAYS) -> Iterator[None]:
    """Yields after each transaction, so that it can be paused, stopped or killed at any time.

    It ends early if it cannot write. Other writers come first: it asks for the lock only once a
    summary is made, and does not wait for it.
    """
    stale_days = "SELECT day FROM stale_days WHERE day BETWEEN ? AND ?"
    missing_blocks = (  # Not the latest, which is still growing.
        f"SELECT day / {BLOCK_DAYS} FROM days WHERE day BETWEEN ? AND ?"
        f" EXCEPT SELECT max(day) / {BLOCK_DAYS} FROM days EXCEPT SELECT block FROM dwell_blocks"
    )
    with suppress(sqlite3.OperationalError):
        for query, save in ((stale_days, _save_day), (missing_blocks, _save_block)):
            for (number,) in connection.execute(query, _numbers(period)).fetchall():
                with connection:
                    connection.execute("BEGIN")
                    save(Store(connection), number)
                yield


def _save_day(store: Store, number: int) -> None:
    is_recorded = bool(store.runs(Period(number * DAY_S, (number + 1) * DAY_S)))
    day, connection = summarise(store, number, store.layer_names()), store.connection
    delete_days(connection, range(number, number + 1))
    if not (is_recorded or day.episodes.any()):
        return
    arrays = (each.astype("<f4").tobytes() for each in (day.occupancy, day.spent, day.episodes))
    row = (number, day.visited_until_s, json.dumps(day.layers), *arrays, day.visits.tobytes())
    connection.execute("INSERT INTO days VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    names = [*store.zones(), WHOLE_SITE]
    buckets = Buckets.of(range(number * SLOTS_A_DAY, (number + 1) * SLOTS_A_DAY), HOUR_S)
    hours, starts_s = Totals(buckets, len(names) - 1, day.layers), buckets.edges_s.tolist()
    hours.add(day)
    connection.executemany(
        "INSERT INTO hourly_occupancy VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (starts_s[hour], name, number, *figures)
            for hour, zones in enumerate(hours.occupancy.round(3).tolist())
            for name, figures in zip(names, zones, strict=True)
        ),
    )
    is_presence = np.array([layer == PRESENCE for layer in day.layers], bool)
    is_listed = (hours.spent > 0) | ((hours.occupancy[..., WATCHED_S, None] > 0) & is_presence)
    is_listed[:, -1] = False  # As in `hoi query use`, so that a sum over zones is right.
    connection.executemany(
        "INSERT INTO hourly_use VALUES (?, ?, ?, ?, ?)",
        (
            (starts_s[hour], names[zone], day.layers[layer], number, seconds)
            for (hour, zone, layer), seconds in zip(
                np.argwhere(is_listed).tolist(),
                hours.spent[is_listed].round(3).tolist(),
                strict=True,
            )
        ),
    )
    connection.executemany(
        "INSERT INTO zone_visits VALUES (?, ?, ?, ?, ?)",
        ((start_s, names[zone], *who, end_s) for zone, *who, start_s, end_s in day.visits.tolist()),
    )


def _save_block(store: Store, block: int) -> None:
    period = Period(block * BLOCK_S, (block + 1) * BLOCK_S)
    rows = [
        (block, layer, map_number, *store.summed_dwell(layer, period, map_number))
        for map_number in {run.map for run in store.runs(period)}
        for layer in store.layer_names()
    ]
    store.connection.executemany("INSERT OR REPLACE INTO dwell_blocks VALUES (?, ?, ?, ?, ?)", rows)


def delete_days(connection: sqlite3.Connection, numbers: range) -> None:
    hours = f"start_s BETWEEN ?1 * {DAY_S} - {HOUR_S} AND ?2 * {DAY_S} AND"
    for rows in (
        "days WHERE",
        "stale_days WHERE",
        f"hourly_occupancy WHERE {hours}",
        f"hourly_use WHERE {hours}",
    ):
        connection.execute(
            f"DELETE FROM {rows} day >= ?1 AND day < ?2", (numbers.start, numbers.stop)
        )
    connection.execute(
        "DELETE FROM zone_visits WHERE start_s >= ? AND start_s < ?",
        (numbers.start * DAY_S, numbers.stop * DAY_S),
    )
