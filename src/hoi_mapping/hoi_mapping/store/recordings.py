"""Identifies recordings by their content, so that each is counted once however it is played."""

import hashlib
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple, Self

from hoi_perception.sources.source import Source
from hoi_perception.util import addresses
from hoi_perception.util.files import storage_files

UNIX_TIMES_FROM_S = 1e9
"""Earlier stamps (before 2001) count from a file's first frame or a simulator's start."""
_SAMPLES = 16
_SAMPLE_BYTES = 65536


@dataclass(frozen=True, slots=True)
class Recording:
    fingerprint: str
    """One word for each file and topic, so that a part of a site or a bag is recognised too."""
    start_s: float
    """Unix time of the first frame."""
    is_dated: bool = False
    """If not, the start that the store already has for this recording is kept."""
    has_stamps: bool = False
    """It is a bag, which a live run may have recorded or received too."""
    former_fingerprints: tuple[str, ...] = ()
    """Those under which schema 1 may hold it."""


class Origin(NamedTuple):
    """One camera's recording. The other fields are those of its `Source`."""

    address: str
    part: str = ""
    start_stamp_s: float | None = None
    has_exact_start: bool = False

    @classmethod
    def of(cls, address: str, source: Source) -> Self:
        return cls(address, source.part, source.start_stamp_s, source.has_exact_start)


def identify(sources: Sequence[Origin]) -> Recording:
    """Where no source states its date, the oldest file's stands in."""
    words: set[str] = set()
    dates_s, file_dates_s = [], []
    for source in sources:
        files = _files(source.address)
        is_bag = bool(files) and bool(storage_files(files[0]))
        for group in [[file] for file in files] if is_bag else [files]:
            words.add(hashlib.sha256(f"{_hash(group)}{source.part}".encode()).hexdigest()[:24])
        file_dates_s += [file.stat().st_mtime for file in files]
        if (source.start_stamp_s or 0) >= UNIX_TIMES_FROM_S:
            dates_s.append(source.start_stamp_s or 0)
    return Recording(
        " ".join(sorted(words)),
        min(dates_s or file_dates_s, default=time.time()),
        is_dated=bool(dates_s),
        has_stamps=bool(dates_s) and all(source.has_exact_start for source in sources),
        former_fingerprints=_schema_1_fingerprints(sources),
    )


def _files(address: str) -> list[Path]:
    """Of a bag, only those that hold its messages. None for a URL."""
    if addresses.is_url(address):
        return []
    path = addresses.expand_home(address)
    return storage_files(path.parent if path.name == "metadata.yaml" else path) or _entries(path)


def _entries(path: Path) -> list[Path]:
    return [file for file in (path.iterdir() if path.is_dir() else [path]) if file.is_file()]


def _schema_1_fingerprints(sources: Sequence[Origin]) -> tuple[str, ...]:
    """They depended on whether a bag was given as a folder or a file, and run or launched."""
    if any(addresses.is_url(address) for address, *_ in sources):
        return ()
    paths = [addresses.expand_home(address) for address, *_ in sources]
    as_given = [file for path in paths for file in _entries(path)]
    forms = [as_given]
    if all(source.part for source in sources):
        folders = [
            path.parent if path.with_name("metadata.yaml").exists() else path for path in paths
        ]
        forms.append([file for folder in folders for file in _entries(folder)])
        forms.append([file for address, *_ in sources for file in _files(address)])
        forms += [list(set(files)) for files in forms]
    topics = "".join(sorted(source.part for source in sources))
    return tuple({"".join(pair) for pair in product(map(_hash, forms), ("", topics))})


def _hash(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(sorted(map(_digest, files)))).hexdigest()


def _digest(file: Path) -> bytes:
    """Reads a megabyte, spread evenly, however long the file is."""
    size = file.stat().st_size
    digest = hashlib.sha256(size.to_bytes(8))
    with file.open("rb") as stream:
        for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES)):
            stream.seek(offset)
            digest.update(stream.read(_SAMPLE_BYTES))
    return digest.digest()
