"""One file of a rosbag2 recording, whole or cut short by a crash or a power cut."""

import logging
import os
import sqlite3
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mcap.exceptions import McapError
from mcap.reader import NonSeekingReader, SeekingReader
from mcap.records import Channel, Message, Schema
from mcap.writer import MCAP0_MAGIC
from zstandard import ZstdError

DECODE_ERRORS = (
    *(McapError, sqlite3.DatabaseError, ZstdError, struct.error),
    *(RuntimeError, ValueError, KeyError, OverflowError),
)
"""What the libraries raise on bytes that are not what they should be."""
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
    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        self._reader = SeekingReader(self._file, validate_crcs=True)
        self._file.seek(-len(MCAP0_MAGIC), os.SEEK_END)
        self._is_cut = self._file.read() != MCAP0_MAGIC
        if self._is_cut:
            _warn_of_cut(path)
        summary = None if self._is_cut else self._reader.get_summary()
        self._is_indexed = bool(summary and summary.channels and summary.chunk_indexes)
        counts: Counter[tuple[str, str]] = Counter()
        if summary and summary.channels and summary.statistics:
            for number, count in summary.statistics.channel_message_counts.items():
                channel = summary.channels[number]
                counts[_name_and_type(summary.schemas.get(channel.schema_id), channel)] += count
        else:
            counts.update(_name_and_type(*each[:2]) for each in self._as_written(None))
        self.topics = [Topic(name, kind, count) for (name, kind), count in counts.items()]

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        read = self._reader.iter_messages if self._is_indexed else self._as_written
        if any(topic.name in topics for topic in self.topics):
            for _, channel, message in read(topics):
                yield RawMessage(channel.topic, message.log_time, message.data)

    def close(self) -> None:
        self._file.close()

    def _as_written(
        self, topics: Collection[str] | None
    ) -> Iterator[tuple[Schema | None, Channel, Message]]:
        """Without an index, any other order would need the whole file in memory."""
        self._file.seek(0)
        with suppress(*DECODE_ERRORS if self._is_cut else ()):
            yield from NonSeekingReader(self._file).iter_messages(topics, log_time_order=False)


def _name_and_type(schema: Schema | None, channel: Channel) -> tuple[str, str]:
    return channel.topic, schema.name if schema else ""


def _warn_of_cut(path: Path) -> None:
    _log.warning("%s was cut short; reading what it holds", path.name)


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
            _warn_of_cut(path)
        self.topics = [Topic(name, kind, counts[number]) for number, name, kind in rows]

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        numbers = ", ".join(str(number) for number, name in self._names.items() if name in topics)
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({numbers})"
        for number, recorded_ns, cdr in self._database.execute(f"{query} ORDER BY {self._order}"):
            yield RawMessage(self._names[number], recorded_ns, cdr)

    def close(self) -> None:
        self._database.close()
