"""The output folder. A new run moves the last one's files aside, and continues its store."""

import fcntl
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hoi_perception.util.errors import UserError

EARLIER = "earlier"
LIVE_MARK = ".live"
"""Beside a live run's files, which are the only ones that are limited in size."""
OVERLAYS = ("overlay.mp4", "overlay/*.mp4", "overlay/*.jpg")
RESULTS = (
    *("frames.jsonl", "events.jsonl", "transitions.jsonl", "space.jsonl", "report.html"),
    *(*OVERLAYS, LIVE_MARK),
)
_log = logging.getLogger(__name__)


@contextmanager
def locked_output(out: Path, patterns: Sequence[str] = RESULTS) -> Iterator[None]:
    """Makes room in `out` for files that match `patterns`, and keeps other runs out meanwhile."""
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file; the output goes into a folder")
    out.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(out, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another run is writing to {out}; give this one its own") from None
        _move_aside(out, patterns)
        yield
    finally:
        os.close(descriptor)


def _move_aside(out: Path, patterns: Sequence[str]) -> None:
    if results := [path for pattern in patterns for path in out.glob(pattern)]:
        aside = next_folder(out)
        move(results, out, aside)
        _log.warning("moved the earlier results to %s", aside)


def next_folder(out: Path) -> Path:
    """Numbers only go up, even once retention has deleted the low ones."""
    taken = (int(each.name) for each in (out / EARLIER).glob("*") if each.name.isdecimal())
    return out / EARLIER / str(max(taken, default=0) + 1)


def move(files: Sequence[Path], out: Path, aside: Path) -> None:
    for path in files:
        os.renames(path, aside / path.relative_to(out))
