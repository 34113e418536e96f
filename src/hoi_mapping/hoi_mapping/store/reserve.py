"""Room on the disk that is set aside, so that results can still be written once it is full."""

import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path


class Reserve:
    """Its file is locked while it is held: BlockingIOError means that another process has it."""

    def __init__(self, path: Path, size_bytes: int) -> None:
        self._path = path
        self._file = path.open("ab", buffering=0)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            self._file.close()
            raise
        self._wanted = size_bytes
        self._full = self._size()
        self.refill()

    def refill(self) -> None:
        """Takes at most a quarter of what is free."""
        with suppress(OSError):
            free = shutil.disk_usage(self._path.parent).free
            size = min(self._wanted, (self._size() + free) // 4)
            if size > self._size():
                os.posix_fallocate(self._file.fileno(), 0, size)
                self._full = size

    def draw(self) -> bool:
        """Frees a little, if more than the half that is kept for the end is left."""
        size = self._size()
        if size > self._full // 2:
            self._file.truncate(max(size - self._full // 16, self._full // 2))
        return self._size() < size

    def release(self) -> None:
        with suppress(OSError):
            self._file.truncate(0)

    def close(self) -> None:
        with self._file, suppress(OSError):
            self._path.unlink()

    def _size(self) -> int:
        return os.fstat(self._file.fileno()).st_size
