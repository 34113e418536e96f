"""The store's formats, and opening a file as a store, migrating it or refusing it."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from hoi_perception.util.errors import UserError

APPLICATION_ID = int.from_bytes(b"HOIs")
VERSION = 2

SLOT_S = 900
"""Time is kept by the quarter of an hour, which divides every time zone's hours."""
CELL_M = 0.25
CELL = np.dtype([("x", "<i4"), ("y", "<i4"), ("seconds", "<f4")])
"""One record of `dwell.cells`. The cell reaches from (x, y) * CELL_M to (x + 1, y + 1) * CELL_M."""
PRESENCE = "presence"
"""The layer of everyone, whatever they do. The others are named after verbs and postures."""
SEGMENT = np.dtype(
    [("person", "<u4"), ("start_ms", "<u2"), ("end_ms", "<u2"), ("x", "<f4"), ("y", "<f4")]
)
"""One record of `tracks.segments`: a person at one place, for a part of the row's minute."""
DAY_S = 86400
"""Summaries are made for each day of UTC, and put together into local hours and days."""
SLOTS_A_DAY = DAY_S // SLOT_S
BLOCK_DAYS = 32
"""Heat maps are summed over this many days, so that years of them can be read quickly."""

_STEPS = Path(__file__).with_name("migrations")
"""N.sql makes schema N from the one before. A new store goes through all of them."""
_IDLE_AFTER_S = 5


def open_for_writing(path: Path) -> sqlite3.Connection:
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a file; name one for the store, such as space.db")
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size:
        _check_header(path)
    connection = sqlite3.connect(path, timeout=1, check_same_thread=False)
    try:
        if _is_in_use_by_older_release(connection):
            raise UserError(f"an older release is still recording to {path}; stop it first")
        _migrate(connection, path)
        connection.execute("PRAGMA journal_mode = WAL")
    except BaseException:
        connection.close()
        raise
    return connection


def open_for_reading(path: Path) -> sqlite3.Connection:
    """An older store is migrated. Where it cannot or must not be changed, a copy of it is."""
    _check_header(path)
    # A reader of a WAL file makes two files beside it, unless told that nobody is writing.
    path = path.resolve()
    log = Path(f"{path}-wal")
    has_room = os.access(path.parent, os.W_OK) and shutil.disk_usage(path.parent).free > 65536
    is_frozen = not has_room and not (log.exists() and log.stat().st_size)
    uri = f"{path.as_uri()}?{'immutable=1' if is_frozen else 'mode=rw'}"
    connection = sqlite3.connect(uri, uri=True)
    with suppress(sqlite3.OperationalError):
        if not _is_in_use_by_older_release(connection):
            _migrate(connection, path)
            return connection
    with closing(connection):
        connection.backup(copy := sqlite3.connect(""))
    _migrate(copy, path)
    return copy


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    """One transaction, so a kill leaves the old schema or the new one. No step rewrites a table."""
    _check_version(path, _version(connection))
    if _version(connection) == VERSION:
        return
    connection.execute("PRAGMA secure_delete = ON")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Read again under the lock, since another process may have got here first.
        for step in range(_version(connection) + 1, VERSION + 1):
            for statement in (_STEPS / f"{step}.sql").read_text().split(";\n"):
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {VERSION}")


def _is_in_use_by_older_release(connection: sqlite3.Connection) -> bool:
    """Its writes would fail from the moment of a migration."""
    if not 0 < _version(connection) < VERSION:
        return False
    found = connection.execute("SELECT json FROM documents WHERE name = 'now'").fetchone()
    now = found and json.loads(found[0])
    return bool(now) and abs(time.time() - now["received_s"]) < _IDLE_AFTER_S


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
