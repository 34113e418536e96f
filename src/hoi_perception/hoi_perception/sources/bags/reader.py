"""A rosbag2 recording's messages, read straight from its files.

metadata.yaml is not needed: it is written last, so a crash loses it, and its layout differs
between ROS releases. The files' names and first bytes say all that it would.
"""

import logging
import struct
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import zstandard
from pydantic import BaseModel
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from hoi_perception.sources.bags.storage import (
    DECODE_ERRORS,
    McapFile,
    RawMessage,
    SqliteFile,
    Topic,
)
from hoi_perception.sources.ros_video import FFMPEG_TYPE, FOXGLOVE_TYPE
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import storage_files
from hoi_perception.util.user_yaml import read_yaml

_VIDEO_FIELDS = {
    FOXGLOVE_TYPE: "builtin_interfaces/Time timestamp, string frame_id, uint8[] data,"
    " string format",
    FFMPEG_TYPE: "std_msgs/Header header, int32 width, int32 height, string encoding, uint64 pts,"
    " uint8 flags, bool is_bigendian, uint8[] data",
}
"""Humble's bags hold no message definitions."""
_log = logging.getLogger(__name__)


class Bag(AbstractContextManager["Bag"]):
    """A bag's folder or one of its files: mcap or sqlite3, split or compressed, whole or cut."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.topics: dict[str, Topic] = {}
        """Those that have messages."""
        self._types = get_typestore(Stores.ROS2_JAZZY)
        self._files: dict[str, McapFile | SqliteFile] = {}
        self._resources = ExitStack()
        paths = storage_files(path)
        if not paths:
            raise UserError(f"{path} is not a bag: it holds no .mcap or .db3 file")
        # Copies stay readable while they are open, so even a killed run leaves none behind.
        with TemporaryDirectory(prefix="hoi-bag-") as scratch:
            problems = [why for each in paths if (why := self._add_file(each, Path(scratch)))]
        if not self._files:
            raise UserError(problems[0])
        for kind in _VIDEO_FIELDS.keys() & {topic.type for topic in self.topics.values()}:
            self._types.register(get_types_from_msg(_VIDEO_FIELDS[kind].replace(", ", "\n"), kind))
        for problem in [*problems, *_missing_files(path, paths)]:
            _log.warning("%s", problem)

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        """In the order of recording. Finish or drop one iteration before starting the next."""
        for name, file in self._files.items():
            try:
                for message in file.messages(topics):
                    if message.cdr.startswith(zstandard.FRAME_HEADER):
                        unpacker = zstandard.ZstdDecompressor().decompressobj()
                        message = message._replace(cdr=unpacker.decompress(message.cdr))
                    yield message
            except DECODE_ERRORS as error:
                _log.warning("%s cannot be read to its end: %s", name, error)

    def deserialise(self, message: RawMessage) -> Any:
        """For ROS's standard message types, and video packets."""
        try:
            return self._types.deserialize_cdr(message.cdr, self.topics[message.topic].type)
        except (SerdeError, struct.error, ValueError, AssertionError, IndexError):
            raise UserError(f"a message on {message.topic} is damaged") from None

    def first(self, topic: str) -> Any | None:
        """The topic's first message that is whole."""
        for message in self.messages([topic]):
            with suppress(UserError):
                return self.deserialise(message)
        return None

    def close(self) -> None:
        self._resources.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _add_file(self, path: Path, scratch: Path) -> str | None:
        """Returns the reason if it cannot."""
        try:
            plain = _unpacked(path, scratch) if path.suffix == ".zstd" else path
            file = McapFile(plain) if plain.suffix == ".mcap" else SqliteFile(plain)
        except (*DECODE_ERRORS, OSError) as error:
            return f"{path} cannot be read as a bag: {error}"
        self._files[path.name] = file
        self._resources.enter_context(closing(file))
        for topic in file.topics:
            earlier = self.topics[topic.name].messages if topic.name in self.topics else 0
            if topic.messages:
                self.topics[topic.name] = topic._replace(messages=earlier + topic.messages)
        return None


def _unpacked(path: Path, scratch: Path) -> Path:
    plain = scratch / path.stem
    with path.open("rb") as packed, plain.open("wb") as unpacked:
        zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
    return plain


class _Listing(BaseModel):
    relative_file_paths: list[Path]


class _Metadata(BaseModel):
    rosbag2_bagfile_information: _Listing


def _missing_files(folder: Path, present: list[Path]) -> list[str]:
    try:
        listing = read_yaml(folder / "metadata.yaml", _Metadata).rosbag2_bagfile_information
    except UserError:
        return []
    listed = {path.name.removesuffix(".zstd") for path in listing.relative_file_paths}
    missing = listed - {path.name.removesuffix(".zstd") for path in present}
    return [f"{folder} lacks {name}, which its metadata.yaml lists" for name in sorted(missing)]
