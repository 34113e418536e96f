"""Writing files atomically, and listing the files of a folder or a bag."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_BAG_ENDINGS = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yields a temporary file, which then atomically replaces `path`."""
    path = path.resolve()  # A link stays a link.
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield temporary
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def in_natural_order(folder: Path) -> list[Path]:
    """A folder's entries, without hidden ones, and with `2.jpg` before `10.jpg`."""

    def key(path: Path) -> tuple[str, str]:
        return re.sub(r"\d+", lambda number: number[0].zfill(24), path.name), path.name

    return sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=key)


def storage_files(path: Path) -> list[Path]:
    """Empty if `path` is neither a bag's folder nor a bag's file."""
    entries = in_natural_order(path) if path.is_dir() else [path]
    files = [entry for entry in entries if entry.name.endswith(_BAG_ENDINGS) and entry.is_file()]
    # `ros2 bag play` leaves an unpacked copy beside a compressed file.
    return [file for file in files if file.with_suffix("") not in files]
