"""Recognising a recording again, under any name, so that it is counted once."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

SAMPLES = 16
SAMPLE_BYTES = 65536


@dataclass(frozen=True, slots=True)
class Recording:
    fingerprint: str
    start_s: float
    """Unix time of the first frame, for times that count from 0."""
    is_start_known: bool
    """If not, the start that the store already has for this recording is kept."""


def identify(sources: Iterable[Path], start_s: float | None = None) -> Recording:
    """`sources` are files or folders. With no `start_s`, the oldest file's date stands in."""
    files = [
        file
        for source in sources
        for file in (source.iterdir() if source.is_dir() else [source])
        if file.is_file()
    ]
    fingerprint = hashlib.sha256(b"".join(sorted(map(_digest, files)))).hexdigest()
    if start_s is not None:
        return Recording(fingerprint, start_s, is_start_known=True)
    oldest_s = min((file.stat().st_mtime for file in files), default=0)
    return Recording(fingerprint, oldest_s, is_start_known=False)


def _digest(file: Path) -> bytes:
    """Reads a megabyte, spread evenly, however long the file is."""
    size = file.stat().st_size
    digest = hashlib.sha256(size.to_bytes(8))
    with file.open("rb") as stream:
        for offset in range(0, size, max(SAMPLE_BYTES, size // SAMPLES)):
            stream.seek(offset)
            digest.update(stream.read(SAMPLE_BYTES))
    return digest.digest()
