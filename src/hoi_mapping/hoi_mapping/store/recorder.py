"""Records people and episodes. The caller only queues them; a thread adds up and writes."""

import logging
import sqlite3
import threading
import time
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.zones import Zones
from hoi_mapping.records import Episode, People
from hoi_mapping.store import layout, repeats, summaries, writing
from hoi_mapping.store.accumulator import Accumulator
from hoi_mapping.store.now import snapshot
from hoi_mapping.store.reader import Store
from hoi_mapping.store.recordings import Recording
from hoi_mapping.store.reserve import Reserve
from hoi_mapping.store.schema import DAY_S, open_for_writing
from hoi_mapping.store.timeline import Run, Timeline
from hoi_perception.util.errors import UserError

WRITE_EVERY_S = 0.75
EXPIRE_EVERY_S = 3600
SUMMARISE_EVERY_S = 60
SUMMARISE_FOR_S = 0.15
"""After each write, while days are stale, as all are after a migration or a change of zones."""
RESERVE_BYTES = 32_000_000

log = logging.getLogger(__name__)


class Recorder(AbstractContextManager["Recorder"]):
    def __init__(
        self,
        path: Path,
        recording: Recording | None = None,
        *,
        zones: Zones | None = None,
        floor: Raster | None = None,
        retention_days: float | None = None,
    ) -> None:
        """With no `recording` the cameras are live.

        The stored floor stays until it is replaced. So do the zones, for a run that has no zones,
        no floor and no placed camera, such as a plain video's.
        """
        self.error: str | None = None
        """Why the last write failed. What it held stays in memory and is written later."""
        self._path, self._recording, self._retention_days = path, recording, retention_days
        self._zones, self._floor = zones, floor
        """Until they are written."""
        self._is_placed = bool(zones or floor)
        self._has_had_floor = False
        self._zones_before: Zones | None = None
        self._open_runs: set[Run] = set()
        self._runs_before_floor: set[int] = set()
        self._has_warned_of_replay = False
        self._next_expiry_s = 0.0
        self._next_summary_s = time.monotonic() + WRITE_EVERY_S
        self._refreshing: Iterator[None] | None = None
        self._queue: deque[People | Episode | Raster] = deque()
        self._now: dict[str, Any] = {}
        self._connection: sqlite3.Connection | None = None
        self._reserve: Reserve | None = None
        self._accumulator = Accumulator(Timeline(recording, self._open()))
        if floor:
            self._accumulator.watches.set_floor(floor)
        self._write()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_writing, name="store", daemon=True)
        self._thread.start()

    def record(self, people: People, episodes: Iterable[Episode] = ()) -> None:
        self._queue.extend(episodes)
        self._queue.append(people)

    def record_episodes(self, episodes: Iterable[Episode]) -> None:
        self._queue.extend(episodes)

    def record_floor(self, floor: Raster) -> None:
        self._queue.append(floor)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        if self._reserve:
            self._reserve.release()
        self._write(is_last=True)
        if self.error:
            log.error("The store %s lacks what happened after its last good write", self._path)
        self._refreshing = None  # Its list of days is out of date.
        self._summarise(3 * SUMMARISE_FOR_S)
        if self._connection:
            self._connection.close()
        if self._reserve:
            self._reserve.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> list[tuple[float, float]]:
        """The start and end of the stored runs that this one may repeat."""
        try:
            with self._connect() as connection:
                store, recording = Store(connection), self._recording
                self._zones_before = store.zones()
                if recording is None:
                    return [(run.start_s, run.end_s) for run in store.runs()]
                names = [(recording.fingerprint, old) for old in recording.former_fingerprints]
                connection.executemany("UPDATE runs SET recording = ? WHERE recording = ?", names)
                query = "SELECT start_s, end_s FROM runs WHERE recording = ? ORDER BY id"
                return store.select(query, recording.fingerprint)
        except (sqlite3.Error, OSError) as error:
            self._report(error)
            return []

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            connection = open_for_writing(self._path)
            try:
                self._reserve = self._claim()
            except (UserError, OSError):
                connection.close()
                raise
            connection.execute("PRAGMA secure_delete = ON")
            self._connection = connection
        return self._connection

    def _claim(self) -> Reserve:
        """Two recorders of the same cameras would count everything twice."""
        path, recording = self._path.resolve(), self._recording
        name = f"{zlib.crc32(recording.fingerprint.encode()):08x}" if recording else "live"
        try:
            return Reserve(path.with_name(f"{path.name}-{name}-reserve"), RESERVE_BYTES)
        except BlockingIOError:
            raise UserError(
                f"another run is recording {'these files' if recording else 'live'} to"
                f" {self._path}; stop it, or give this one its own `out` or `store.path`"
            ) from None

    def _keep_writing(self) -> None:
        while not self._closing.wait(WRITE_EVERY_S):
            self._write()
            if self.error and self._reserve and self._reserve.draw():
                self._write()
            if time.monotonic() >= self._next_summary_s:
                self._summarise(SUMMARISE_FOR_S)

    def _summarise(self, for_s: float) -> None:
        """Readers summarise a stale day themselves, so a failure here costs only their time."""
        if self._connection is None or self.error:
            return
        start_s = time.monotonic()
        self._refreshing = self._refreshing or summaries.refreshing(self._connection)
        try:
            if any(time.monotonic() > start_s + for_s for _ in self._refreshing):
                return
        except Exception:
            log.exception("Cannot summarise the store %s; recording goes on", self._path)
        self._refreshing = None
        self._next_summary_s = start_s + SUMMARISE_EVERY_S
        if self._reserve and not self._closing.is_set():
            self._reserve.refill()

    def _add_up(self) -> None:
        latest: People | None = None
        for _ in range(len(self._queue)):
            match self._queue.popleft():
                case People() as people:
                    self._accumulator.add_people(people)
                    self._is_placed |= bool(people.coverage)
                    latest = people
                case Episode() as episode:
                    self._accumulator.add_episode(episode)
                case floor:
                    self._accumulator.watches.set_floor(floor)
                    self._floor, self._is_placed = floor, True
        if latest:
            self._now = {"now": snapshot(latest)}
        self._open_runs |= self._accumulator.changed_runs

    def _write(self, is_last: bool = False) -> None:
        self._add_up()
        if is_last:
            self._now = {"now": None}
        is_expiring = is_last or time.monotonic() >= self._next_expiry_s
        new_runs = [run for run in self._open_runs if run.id is None]
        try:
            with self._connect() as connection:
                changes = connection.total_changes
                connection.execute("BEGIN IMMEDIATE")
                is_remade = self._write_all(connection)
                self._judge(connection, is_last)
                days = self._retention_days if is_expiring else None
                has_expired = days and writing.delete_before(connection, time.time() - days * DAY_S)
        except (sqlite3.Error, OSError, UserError) as error:
            for run in new_runs:
                run.id = None  # Rolled back, so another writer may take it.
            self._report(error)
            return
        if self.error and connection.total_changes > changes:
            log.warning("The store %s is being written again", self._path)
            self.error = None
        self._mark_written(is_remade)
        if is_expiring:
            self._next_expiry_s = time.monotonic() + EXPIRE_EVERY_S
        if has_expired:
            self._next_summary_s = 0
            with suppress(sqlite3.Error):  # The log still holds the deleted pages.
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _write_all(self, connection: sqlite3.Connection) -> bool:
        """Whether the map was remade while it ran."""
        accumulator, is_remade = self._accumulator, False
        writing.write_runs(
            connection, accumulator.changed_runs, self._recording, Store(connection).map
        )
        writing.write_episodes(connection, accumulator, self._recording is None)
        writing.write_dwell(connection, accumulator)
        writing.write_tracks_and_watches(connection, accumulator)
        if self._floor and self._has_had_floor:
            is_remade = layout.write_floor(connection, self._floor, None, ())
        elif self._floor:  # A map from a topic comes after the zones that were drawn on it.
            own = self._runs_before_floor | {run.id for run in self._open_runs if run.id}
            layout.write_floor(connection, self._floor, self._zones_before, own)
        if self._zones is not None and self._is_placed:
            layout.write_zones(connection, self._zones)
        for name, content in self._now.items():
            writing.write_document(connection, name, content)
        return is_remade

    def _judge(self, connection: sqlite3.Connection, is_last: bool) -> None:
        for run in sorted(self._open_runs, key=lambda run: run.id or 0):
            is_final = is_last or run is not self._accumulator.timeline.run
            if self._recording:
                repeats.judge_recording(connection, run, self._recording, is_final)
            elif run.may_repeat:
                repeats.judge_live(connection, run, is_final)

    def _mark_written(self, is_remade: bool) -> None:
        if not self._has_warned_of_replay and any(run.may_repeat for run in self._open_runs):
            self._has_warned_of_replay = True
            log.warning(
                "The store already holds the time of these stamps. They are taken for a replay,"
                " and count only if other things happen in them."
            )
        self._accumulator.mark_written()
        if not self._has_had_floor:
            self._runs_before_floor |= {run.id for run in self._open_runs if run.id}
        self._open_runs &= {self._accumulator.timeline.run}
        if is_remade:
            self._accumulator.timeline.cut()
        self._has_had_floor |= self._floor is not None
        self._floor, self._now = None, {}
        if self._is_placed:
            self._zones = None

    def _report(self, error: Exception) -> None:
        if self.error is None:
            self.error = (
                f"Cannot write the store {self._path}: {error}. Is the disk full, or read-only? "
                "Recognition goes on, and writing is retried."
            )
            log.warning(self.error)
