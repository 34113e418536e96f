"""Records people and episodes. The caller only queues them; a thread adds up and writes."""

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.zones import Zones
from hoi_mapping.records import Episode, People
from hoi_mapping.store import writing
from hoi_mapping.store.accumulator import Accumulator
from hoi_mapping.store.schema import open_for_writing
from hoi_mapping.store.timeline import Recording, Timeline
from hoi_perception.util.errors import UserError

WRITE_EVERY_S = 0.75
EXPIRE_EVERY_S = 3600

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
        """With no `recording` the cameras are live. Stored zones and floor stay until replaced."""
        self.error: str | None = None
        """Why the last write failed. What it held stays in memory and is written later."""
        self._path = path
        self._fingerprint = recording.fingerprint if recording else None
        self._retention_days = retention_days
        self._next_expiry_s = 0.0
        self._queue: deque[People | Episode | Raster] = deque([floor] if floor else [])
        self._documents: dict[str, Any] = {"zones": dict(zones)} if zones else {}
        self._connection: sqlite3.Connection | None = None
        self._accumulator = Accumulator(Timeline(recording, self._stored_runs()))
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
        self._write(is_last=True)
        if self.error:
            log.error("The store %s lacks what happened after its last good write", self._path)
        if self._connection:
            self._connection.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connect(self) -> sqlite3.Connection:
        self._connection = self._connection or open_for_writing(self._path)
        return self._connection

    def _stored_runs(self) -> list[tuple[float, float]]:
        query = "SELECT start_s, end_s FROM runs WHERE recording IS ? ORDER BY id"
        try:
            return self._connect().execute(query, (self._fingerprint,)).fetchall()
        except (sqlite3.Error, OSError) as error:
            self._report(error)
            return []

    def _keep_writing(self) -> None:
        while not self._closing.wait(WRITE_EVERY_S):
            self._write()

    def _add_up(self) -> None:
        latest: People | None = None
        for _ in range(len(self._queue)):
            match self._queue.popleft():
                case People() as people:
                    self._accumulator.add_people(people)
                    latest = people
                case Episode() as episode:
                    self._accumulator.add_episode(episode)
                case floor:
                    self._documents["floor"] = floor
        if latest:
            self._documents["now"] = snapshot(latest)

    def _write(self, is_last: bool = False) -> None:
        self._add_up()
        if is_last:
            self._documents["now"] = None
        is_expiring = is_last or time.monotonic() >= self._next_expiry_s
        new_runs = [run for run in self._accumulator.changed_runs if run.id is None]
        try:
            with self._connect() as connection:
                writing.write_runs(connection, self._accumulator, self._fingerprint)
                writing.write_episodes(connection, self._accumulator, self._fingerprint is None)
                writing.write_dwell(connection, self._accumulator)
                for name, content in self._documents.items():
                    writing.write_document(connection, name, content)
                if is_last and self._fingerprint:
                    writing.delete_replaced_runs(connection, self._fingerprint)
                if is_expiring and self._retention_days:
                    writing.delete_before(connection, time.time() - self._retention_days * 86400)
        except (sqlite3.Error, OSError, UserError) as error:
            for run in new_runs:
                run.id = None  # Rolled back, so another writer may take it.
            self._report(error)
            return
        if self.error and (self._documents or self._accumulator.changed_runs):
            log.warning("The store %s is being written again", self._path)
            self.error = None
        self._accumulator.mark_written()
        self._documents.clear()
        if is_expiring:
            self._next_expiry_s = time.monotonic() + EXPIRE_EVERY_S

    def _report(self, error: Exception) -> None:
        if self.error is None:
            self.error = (
                f"Cannot write the store {self._path}: {error}. Is the disk full, or read-only? "
                "Recognition goes on, and writing is retried."
            )
            log.warning(self.error)


def snapshot(people: People) -> dict[str, Any]:
    """The latest state, stored so that other processes can ask what is happening now."""
    return {
        "received_s": time.time(),
        "cameras": list(people.cameras),
        "people": [
            {
                "id": person.id,
                "xy": [None] * 2
                if person.position_map is None
                else person.position_map[:2].tolist(),
                "posture": person.posture or "",
                "doing": [
                    [activity.verb, activity.object or "", people.time_s - activity.start_s]
                    for activity in person.interactions
                ],
            }
            for person in people.people
        ],
    }
