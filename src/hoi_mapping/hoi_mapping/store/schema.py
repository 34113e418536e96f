"""The store's tables, and opening a file as a store or refusing it."""

import os
import shutil
import sqlite3
from pathlib import Path

import numpy as np

from hoi_perception.util.errors import UserError

APPLICATION_ID = int.from_bytes(b"HOIs")
VERSION = 1

SLOT_S = 900
"""Time is kept by the quarter of an hour, which divides every time zone's hours."""
CELL_M = 0.25
CELL = np.dtype([("x", "<i4"), ("y", "<i4"), ("seconds", "<f4")])
"""One record of `dwell.cells`. The cell reaches from (x, y) * CELL_M to (x + 1, y + 1) * CELL_M."""
PRESENCE = "presence"
"""The layer of everyone, whatever they do. The others are named after verbs and postures."""

_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording TEXT,  -- the files' fingerprint; NULL for live cameras
    start_s REAL NOT NULL, end_s REAL NOT NULL,
    longest_episode_s REAL NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS runs_of_recording ON runs (recording);
-- Of the runs over one recording only the latest counts, once it has come about as far as any.
CREATE VIEW IF NOT EXISTS counted_runs AS
    SELECT * FROM runs AS run WHERE recording IS NULL OR id = (
        SELECT max(id) FROM runs WHERE recording = run.recording AND end_s - start_s >= 0.98 * (
            SELECT max(end_s - start_s) FROM runs WHERE recording = run.recording));
CREATE TABLE IF NOT EXISTS episodes (
    start_s REAL, person INTEGER, verb TEXT, run INTEGER,
    object TEXT NOT NULL, end_s REAL NOT NULL, score REAL NOT NULL, x_m REAL, y_m REAL,
    PRIMARY KEY (start_s, person, verb, run)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS dwell (
    layer TEXT NOT NULL, slot INTEGER NOT NULL, run INTEGER NOT NULL,
    seconds REAL NOT NULL,  -- includes the time of people who have no position
    cells BLOB NOT NULL,
    PRIMARY KEY (layer, slot, run)
);
CREATE TABLE IF NOT EXISTS documents (name TEXT PRIMARY KEY, json TEXT NOT NULL, data BLOB);
COMMIT;
"""


def open_for_writing(path: Path) -> sqlite3.Connection:
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a file; name one for the store, such as space.db")
    path.parent.mkdir(parents=True, exist_ok=True)
    is_new = not path.exists() or path.stat().st_size == 0
    if not is_new:
        _check_header(path)
    connection = sqlite3.connect(path, timeout=1, check_same_thread=False)
    if is_new:
        connection.executescript(_SCHEMA)
    _check_version(path, connection.execute("PRAGMA user_version").fetchone()[0])
    connection.execute("PRAGMA journal_mode = WAL")
    return connection


def open_for_reading(path: Path) -> sqlite3.Connection:
    _check_header(path)
    # A reader of a WAL file makes two files beside it, unless told that nobody is writing.
    path = path.resolve()
    log = Path(f"{path}-wal")
    has_room = os.access(path.parent, os.W_OK) and shutil.disk_usage(path.parent).free > 65536
    is_frozen = not has_room and not (log.exists() and log.stat().st_size)
    uri = f"{path.as_uri()}?{'immutable=1' if is_frozen else 'mode=rw'}"
    connection = sqlite3.connect(uri, uri=True)
    _check_version(path, connection.execute("PRAGMA user_version").fetchone()[0])
    return connection


def _check_header(path: Path) -> None:
    """SQLite tidies a database when it opens it, so look first with the lock-free `immutable`."""
    connection = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
    try:
        connection.execute("PRAGMA writable_schema = ON")  # Or a half-done checkpoint is an error.
        application = connection.execute("PRAGMA application_id").fetchone()[0]
        version = connection.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.DatabaseError:
        application = version = None
    finally:
        connection.close()
    if application != APPLICATION_ID:
        raise UserError(f"{path} is not a store of this program; it was left untouched")
    _check_version(path, version)


def _check_version(path: Path, version: int) -> None:
    if version > VERSION:
        raise UserError(
            f"{path} was written by a newer release (schema {version}; this one reads {VERSION}); "
            "it was left untouched"
        )
