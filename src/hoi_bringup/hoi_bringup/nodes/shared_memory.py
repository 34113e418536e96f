"""Frees the shared memory that killed processes left behind, which Fast DDS keeps for good."""

import fcntl
import re
from contextlib import suppress
from pathlib import Path

_SEGMENT = re.compile(r"fast(rtps|dds)_[0-9a-f]{16}")
"""Ports are left alone: they are small, and the next process with that port takes them over."""


def free_dead_segments(folder: Path = Path("/dev/shm")) -> None:
    """An owner locks `NAME_el` before it makes `NAME`, and the kernel unlocks it at its death."""
    for segment in folder.glob("fast*"):
        if _SEGMENT.fullmatch(segment.name):
            lock = segment.with_name(f"{segment.name}_el")
            # It may be in use, another user's, or just freed by somebody else.
            with suppress(OSError), lock.open("rb") as held:
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                segment.unlink()
                lock.unlink()
