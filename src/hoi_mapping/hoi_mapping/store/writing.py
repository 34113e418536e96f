"""The statements that change the store. The caller holds the transaction."""

import json
import sqlite3
import zlib
from dataclasses import asdict
from typing import Any

import numpy as np

from hoi_mapping.floor.grid import Raster
from hoi_mapping.store.accumulator import Accumulator
from hoi_mapping.store.schema import CELL, SLOT_S


def write_runs(
    connection: sqlite3.Connection, accumulator: Accumulator, fingerprint: str | None
) -> None:
    for run in sorted(accumulator.changed_runs, key=lambda run: run.start_s):
        run.id = connection.execute(
            "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)",
            (run.id, fingerprint, run.start_s, run.end_s, run.longest_episode_s),
        ).lastrowid


def write_episodes(connection: sqlite3.Connection, accumulator: Accumulator, is_live: bool) -> None:
    for person, verb, entry in accumulator.changed_episodes():
        key = (entry.start_s, person, verb)
        if is_live and entry.start_s < entry.run.start_s:
            # It outlived a restart of the recorder, and the run before holds its first part.
            connection.execute(
                "DELETE FROM episodes WHERE (start_s, person, verb) = (?, ?, ?)", key
            )
        xy_map = entry.xy_map or (None, None)
        connection.execute(
            "INSERT OR REPLACE INTO episodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*key, entry.run.id, entry.object, entry.end_s, float(entry.score), *xy_map),
        )


def write_dwell(connection: sqlite3.Connection, accumulator: Accumulator) -> None:
    for layer, slot, run, seconds_in in accumulator.changed_dwell():
        cells = [(*cell, seconds) for cell, seconds in seconds_in.items() if cell and seconds > 0]
        total_s = sum(seconds for seconds in seconds_in.values() if seconds > 0)
        connection.execute(
            "INSERT OR REPLACE INTO dwell VALUES (?, ?, ?, ?, ?)",
            (layer, slot, run.id, total_s, np.array(cells, dtype=CELL).tobytes()),
        )


def write_document(connection: sqlite3.Connection, name: str, content: Any) -> None:
    """`content` is anything that JSON holds, or a raster."""
    data = None
    if isinstance(content, Raster):
        content, data = asdict(content.grid), zlib.compress(content.cells.tobytes(), 1)
    connection.execute(
        "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", (name, json.dumps(content), data)
    )


def delete_replaced_runs(connection: sqlite3.Connection, fingerprint: str) -> None:
    replaced = connection.execute(
        "SELECT id FROM runs WHERE recording = ?1"
        " EXCEPT SELECT id FROM counted_runs WHERE recording = ?1",
        (fingerprint,),
    ).fetchall()
    connection.executemany("DELETE FROM episodes WHERE run = ?", replaced)
    connection.executemany("DELETE FROM dwell WHERE run = ?", replaced)
    connection.executemany("DELETE FROM runs WHERE id = ?", replaced)


def delete_before(connection: sqlite3.Connection, cutoff_s: float) -> None:
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("DELETE FROM episodes WHERE start_s < ?1 AND end_s < ?1", (cutoff_s,))
    connection.execute("DELETE FROM dwell WHERE slot < ?", (cutoff_s // SLOT_S,))
    connection.execute("DELETE FROM runs WHERE end_s < ?", (cutoff_s - SLOT_S,))
