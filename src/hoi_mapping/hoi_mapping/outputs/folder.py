"""The output folder. A new run moves the last one's files aside, and continues its store."""

import fcntl
import itertools
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hoi_perception.util.errors import UserError

_RESULTS = (
    *("frames.jsonl", "events.jsonl", "space.jsonl", "report.html"),
    *("overlay.mp4", "overlay/*.mp4", "overlay/*.jpg"),
)
_log = logging.getLogger(__name__)


@contextmanager
def locked_output(out: Path, patterns: Sequence[str] = _RESULTS) -> Iterator[None]:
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
    results = [path for pattern in patterns for path in out.glob(pattern)]
    if not results:
        return
    numbered = (out / "earlier" / str(number) for number in itertools.count(1))
    aside = next(folder for folder in numbered if not folder.exists())
    for path in results:
        os.renames(path, aside / path.relative_to(out))
    _log.warning("moved the earlier results to %s", aside)
