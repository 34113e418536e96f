"""The statements that record and delete. The caller holds the transaction."""

import json
import sqlite3
import zlib
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from hoi_mapping.floor.grid import Raster
from hoi_mapping.store.accumulator import Accumulator
from hoi_mapping.store.reader import LAYER_NAMES
from hoi_mapping.store.recordings import Recording
from hoi_mapping.store.schema import BLOCK_DAYS, CELL, DAY_S, SLOT_S
from hoi_mapping.store.summaries import delete_days
from hoi_mapping.store.timeline import BREAK_S, Run
from hoi_mapping.store.visits import FOLLOWED_S


def write_runs(
    connection: sqlite3.Connection, runs: Iterable[Run], recording: Recording | None, on_map: int
) -> None:
    for run in sorted(runs, key=lambda run: run.start_s):
        # A run is missing if retention deleted it while it was under way.
        run.id = connection.execute(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, 1, ?) ON CONFLICT DO UPDATE"
            " SET end_s = excluded.end_s, longest_episode_s = excluded.longest_episode_s"
            " RETURNING id",
            (
                *(run.id, recording and recording.fingerprint, run.start_s, run.end_s),
                *(run.longest_episode_s, not run.may_repeat, on_map),
                bool(recording and recording.is_dated),
            ),
        ).fetchall()[0][0]
        mark_stale(connection, run.written_s or run.start_s, run.end_s)


def write_episodes(connection: sqlite3.Connection, accumulator: Accumulator, is_live: bool) -> None:
    for entry in accumulator.changed_episodes():
        key = (entry.start_s, entry.person, entry.verb)
        if is_live and entry.is_new and entry.start_s < entry.run.start_s:
            # It outlived a restart of the recorder, and the run before holds its first part.
            connection.execute(
                "DELETE FROM episodes WHERE start_s BETWEEN ?1 - 86400 AND ?1 + 86400 AND"
                " (person, verb) = (?2, ?3) AND coalesce(id = ?4, start_s = ?1) AND run != ?5",
                (*key, entry.id or None, entry.run.id),
            )
            mark_stale(connection, entry.start_s, entry.start_s)
        connection.execute(
            "INSERT OR REPLACE INTO episodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(*key, entry.run.id, entry.object, entry.end_s, float(entry.score)),
                *(entry.xy_map or (None, None)),
                *(entry.id or None, json.dumps(sorted(entry.cameras), ensure_ascii=False)),
            ),
        )


def write_dwell(connection: sqlite3.Connection, accumulator: Accumulator) -> None:
    for layer, slot, run, seconds_in in accumulator.changed_dwell():
        cells = [(*cell, seconds) for cell, seconds in seconds_in.items() if cell and seconds > 0]
        total_s = sum(seconds for seconds in seconds_in.values() if seconds > 0)
        connection.execute(
            "INSERT OR REPLACE INTO dwell VALUES (?, ?, ?, ?, ?)",
            (layer, slot, run.id, total_s, np.array(cells, dtype=CELL).tobytes()),
        )


def write_tracks_and_watches(connection: sqlite3.Connection, accumulator: Accumulator) -> None:
    tracks = accumulator.tracks.rows()
    connection.executemany("INSERT OR REPLACE INTO tracks VALUES (?, ?, ?)", tracks)
    for watch in accumulator.watches.changed.values():
        sight = watch.sight
        connection.execute(
            "INSERT OR REPLACE INTO watches VALUES (?, ?, ?, ?, ?)",
            (
                watch.start_ms / 1000,
                watch.run.id,
                watch.camera,
                watch.end_ms / 1000,
                sight and sight.id,
            ),
        )
        known = "SELECT 1 FROM sights WHERE id = ?"
        if sight and not connection.execute(known, (sight.id,)).fetchall():
            row = (sight.id, *sight.coverage.position_map[:2].tolist(), *pack_raster(sight.seen))
            connection.execute("INSERT INTO sights VALUES (?, ?, ?, ?, ?)", row)


def write_document(connection: sqlite3.Connection, name: str, content: Any) -> None:
    """`content` is anything that JSON holds, or a raster."""
    row = pack_raster(content) if isinstance(content, Raster) else (json.dumps(content), None)
    connection.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", (name, *row))


def pack_raster(raster: Raster) -> tuple[str, bytes]:
    return json.dumps(asdict(raster.grid)), zlib.compress(raster.cells.tobytes(), 1)


def mark_stale(connection: sqlite3.Connection, start_s: float, end_s: float) -> None:
    """Of the days with this time in them, and those on which a visit began that lasts into it."""
    start_s -= BREAK_S
    days = range(int(start_s // DAY_S), int(end_s // DAY_S) + 1)
    connection.executemany("INSERT OR IGNORE INTO stale_days VALUES (?)", zip(days, strict=True))
    connection.execute(
        "INSERT OR IGNORE INTO stale_days SELECT day FROM days"
        " WHERE day BETWEEN ? AND ? AND visited_until_s >= ?",
        (days[0] - FOLLOWED_S // DAY_S, days[0], start_s),
    )
    blocks = (days[0] // BLOCK_DAYS, days[-1] // BLOCK_DAYS)
    connection.execute("DELETE FROM dwell_blocks WHERE block BETWEEN ? AND ?", blocks)


def mark_all_stale(connection: sqlite3.Connection) -> None:
    connection.execute("INSERT OR IGNORE INTO stale_days SELECT day FROM days")


def delete_run(connection: sqlite3.Connection, run: int) -> None:
    """Of one that is not counted, and so is in no summary."""
    found = connection.execute(
        "DELETE FROM runs WHERE id = ?1"
        " RETURNING ?1, start_s - longest_episode_s - 1, end_s + longest_episode_s + 1",
        (run,),
    ).fetchall()
    for rows in (
        "episodes WHERE start_s BETWEEN ?2 AND ?3",
        "watches WHERE start_s BETWEEN ?2 AND ?3",
        "tracks WHERE minute BETWEEN ?2 / 60 - 1 AND ?3 / 60",
        f"dwell WHERE layer IN ({LAYER_NAMES})"
        f" AND slot BETWEEN ?2 / {SLOT_S} - 1 AND ?3 / {SLOT_S}",
    ):
        connection.executemany(f"DELETE FROM {rows} AND run = ?1", found)


def delete_before(connection: sqlite3.Connection, cutoff_s: float) -> bool:
    """Whether there was anything that old."""
    cutoff_s = cutoff_s // SLOT_S * SLOT_S
    if not connection.execute("SELECT 1 FROM runs WHERE start_s < ?", (cutoff_s,)).fetchall():
        return False
    for statement in (
        "DELETE FROM episodes WHERE start_s < ?1 AND end_s < ?1",
        f"DELETE FROM dwell WHERE layer IN ({LAYER_NAMES}) AND slot < ?1 / {SLOT_S}",
        f"DELETE FROM dwell_blocks WHERE block <= ?1 / {BLOCK_DAYS * DAY_S}",
        "DELETE FROM tracks WHERE minute < ?1 / 60",
        "DELETE FROM watches WHERE start_s < ?1 AND end_s <= ?1",
        "UPDATE watches SET start_s = ?1 WHERE start_s < ?1",
        "DELETE FROM runs WHERE end_s < ?1",
        "UPDATE runs SET start_s = ?1 WHERE start_s < ?1 AND recording IS NULL",
    ):
        connection.execute(statement, (cutoff_s,))
    connection.execute(
        "DELETE FROM sights WHERE id NOT IN (SELECT sight FROM watches WHERE sight NOT NULL)"
    )
    delete_days(connection, range(-1, int(cutoff_s // DAY_S) + 1))
    mark_stale(connection, cutoff_s + BREAK_S, cutoff_s + BREAK_S)
    return True
