"""One file of a rosbag2 recording, whole or cut short by a crash or a power cut."""

import logging
import os
import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from shutil import copyfile
from typing import NamedTuple

from rosbags.rosbag2.storage_mcap import McapReader

_MCAP_MAGIC = b"\x89MCAP0\r\n"
_MCAP_RECORD = struct.Struct("<BQ")
_MCAP_DATA_RECORDS = {0x01, 0x03, 0x04, 0x05, 0x06, 0x07, 0x09, 0x0C}
_MCAP_END_WITHOUT_INDEX = _MCAP_RECORD.pack(0x02, 20) + bytes(20) + _MCAP_MAGIC
_log = logging.getLogger(__name__)


class Topic(NamedTuple):
    name: str
    type: str
    """Such as `sensor_msgs/msg/Image`."""
    messages: int


class RawMessage(NamedTuple):
    topic: str
    recorded_ns: int
    """The recorder's clock, not the header's stamp."""
    cdr: bytes


class McapFile:
    def __init__(self, path: Path, scratch: Path) -> None:
        self._reader = McapReader(_with_an_end(path, scratch))
        self._reader.open()
        self.topics = [Topic(c.topic, c.msgtype, c.msgcount) for c in self._reader.connections]

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        wanted = [c for c in self._reader.connections if c.topic in topics and c.msgcount]
        # Without an index, the order of writing is all there is.
        read = self._reader.messages if self._reader.chunks else self._reader.messages_scan
        for connection, recorded_ns, cdr in read(wanted) if wanted else ():
            yield RawMessage(connection.topic, recorded_ns, cdr)

    def close(self) -> None:
        self._reader.close()


def _with_an_end(path: Path, scratch: Path) -> Path:
    """The file itself or, if it was never closed, a copy that ends after its last whole record."""
    size, end = path.stat().st_size, len(_MCAP_MAGIC)
    with path.open("rb") as file:
        if file.read(end) != _MCAP_MAGIC or os.pread(file.fileno(), end, size - end) == _MCAP_MAGIC:
            return path
        while len(head := os.pread(file.fileno(), _MCAP_RECORD.size, end)) == _MCAP_RECORD.size:
            kind, length = _MCAP_RECORD.unpack(head)
            if kind not in _MCAP_DATA_RECORDS or end + len(head) + length > size:
                break
            end += len(head) + length
    _log.warning("%s was cut short; reading what it holds", path.name)
    copy = Path(copyfile(path, scratch / f"mended-{path.name}"))
    os.truncate(copy, end)
    with copy.open("ab") as mended:
        mended.write(_MCAP_END_WITHOUT_INDEX)
    return copy


class SqliteFile:
    """Read with plain SQL, because rosbags refuses a cut file and overlooks a write-ahead log."""

    def __init__(self, path: Path) -> None:
        mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
        uri = f"{path.absolute().as_uri()}?{mode}"
        self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        self._database.execute("PRAGMA writable_schema = ON")  # Tolerates missing pages.
        rows = self._database.execute("SELECT id, name, type FROM topics").fetchall()
        self._names: dict[int, str] = {number: name for number, name, _ in rows}
        counts = dict.fromkeys(self._names, 0)
        self._order = "id"  # A cut file has lost parts of its index of times.
        with suppress(sqlite3.DatabaseError):
            for (number,) in self._database.execute("SELECT topic_id FROM messages ORDER BY id"):
                counts[number] += 1
            self._order = "timestamp, id"
        if self._order == "id":
            _log.warning("%s was cut short; reading what it holds", path.name)
        self.topics = [Topic(name, kind, counts[number]) for number, name, kind in rows]

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        numbers = ", ".join(str(number) for number, name in self._names.items() if name in topics)
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({numbers})"
        for number, recorded_ns, cdr in self._database.execute(f"{query} ORDER BY {self._order}"):
            yield RawMessage(self._names[number], recorded_ns, cdr)

    def close(self) -> None:
        self._database.close()
