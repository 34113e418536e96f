"""Identifies recordings and cuts stamps into runs, so that each period is counted once."""

import hashlib
import logging
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

SAMPLES = 16
SAMPLE_BYTES = 65536
UNIX_TIMES_FROM_S = 1e9
"""Earlier stamps (before 2001) count from a file's first frame or a simulator's start."""
BREAK_S = 60

log = logging.getLogger(__name__)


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


@dataclass(eq=False, slots=True)
class Run:
    offset_s: float
    """Added to a stamp, gives Unix time."""
    start_s: float
    end_s: float
    longest_episode_s: float = 0.0
    id: int | None = None


class Timeline:
    def __init__(self, recording: Recording | None, stored: list[tuple[float, float]]) -> None:
        """`stored` are the start and end of earlier runs over this recording, or of live ones."""
        self._recording = recording
        self._stored = stored
        self._is_repeating = False
        self.run: Run | None = None

    def advance(self, stamp_s: float) -> Run | None:
        """The run that this instant belongs to; None if live stamps repeat a stored time."""
        if self._recording is not None:
            self.run = self.run or self._begin_recording(self._recording, stamp_s)
            self.run.offset_s = max(self.run.offset_s, self.run.end_s - stamp_s)
        else:
            self.run = self._live_run(stamp_s)
        if self.run is not None:
            self.run.end_s = stamp_s + self.run.offset_s
        return self.run

    def _begin_recording(self, recording: Recording, stamp_s: float) -> Run:
        if recording.is_start_known:
            start_s = recording.start_s
        elif stamp_s >= UNIX_TIMES_FROM_S:
            start_s = stamp_s
        else:
            start_s = self._stored[-1][0] if self._stored else recording.start_s
        return Run(start_s - stamp_s, start_s, start_s)

    def _live_run(self, stamp_s: float) -> Run | None:
        run = self.run
        is_stored = any(start_s <= stamp_s <= end_s for start_s, end_s in self._stored)
        if run is not None:
            if not is_stored and 0 <= stamp_s + run.offset_s - run.end_s <= BREAK_S:
                return run
            self._stored.append((run.start_s, run.end_s))
            is_stored = is_stored or run.start_s <= stamp_s <= run.end_s
        if is_stored and not self._is_repeating:
            log.warning("The store already holds the time of these stamps; not counting it twice")
        self._is_repeating = is_stored
        if is_stored:
            return None
        start_s = stamp_s if stamp_s >= UNIX_TIMES_FROM_S else time.time()
        return Run(start_s - stamp_s, start_s, start_s)
