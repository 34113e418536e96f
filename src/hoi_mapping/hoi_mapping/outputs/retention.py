"""Bounds the output folder: a live run's per-frame lines by size, and every file by age."""

import logging
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from math import inf
from pathlib import Path

from hoi_mapping.outputs.folder import (
    EARLIER,
    LIVE_MARK,
    OVERLAYS,
    RESULTS,
    locked_output,
    move,
    next_folder,
)
from hoi_mapping.outputs.jsonl import PER_FRAME, ResultLines
from hoi_mapping.settings.space import FileRetentionSettings
from hoi_mapping.store.schema import DAY_S
from hoi_perception.util.errors import UserError

PIECES = 16
"""Of the limit on size, or of the retention period. The oldest is deleted whole."""
SWEEP_EVERY_S = 3600
_RETRY_S = 60
_log = logging.getLogger(__name__)


class Retention:
    def __init__(
        self,
        out: Path,
        settings: FileRetentionSettings,
        lines: ResultLines,
        is_live: bool,
        end_videos: Callable[[], None] = lambda: None,
    ) -> None:
        self._out, self._lines, self._is_live, self._end_videos = out, lines, is_live, end_videos
        self._settings, self._piece_bytes = settings, settings.frames_mb * 1e6 / PIECES
        self._piece_s = min((settings.retention_days or 0) / PIECES, 1) * DAY_S
        self._begun_s = time.time()
        self._next_sweep_s = self._next_try_s = 0.0
        if is_live:
            with suppress(OSError):
                (out / LIVE_MARK).touch()
        self.apply()

    def apply(self) -> None:
        """Quick when there is nothing to do, so call it for every frame."""
        now_s = time.monotonic()
        if now_s < self._next_try_s:
            return
        is_old = bool(self._piece_s and abs(time.time() - self._begun_s) >= self._piece_s)
        is_cutting = self._is_live and (is_old or self._lines.per_frame_bytes >= self._piece_bytes)
        try:
            if is_cutting or now_s >= self._next_sweep_s:
                _sweep(self._out, self._settings, ["report.html"])
                self._next_sweep_s = now_s + SWEEP_EVERY_S
            if is_cutting:
                self._cut(is_old)
        except OSError as error:
            if not self._next_try_s:
                _log.warning("cannot tidy %s: %s; trying again every minute", self._out, error)
            self._next_try_s = now_s + _RETRY_S

    def _cut(self, is_old: bool) -> None:
        """Copies and empties each file, where renaming it would leave `tail -f` behind."""
        folder = next_folder(self._out)
        for path in self._lines.filled(per_frame_only=not is_old):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / LIVE_MARK).touch()
            try:
                shutil.copy2(path, folder)
            except OSError:
                (folder / path.name).unlink(missing_ok=True)
                raise
            self._lines.empty(path)
        if is_old:
            self._end_videos()
            move(_matching(self._out, OVERLAYS), self._out, folder)
            self._begun_s = time.time()


def expire_unused(out: Path, settings: FileRetentionSettings) -> None:
    """For a run that has had no result yet. A folder that another run writes to is left to it."""
    if settings.retention_days and out.is_dir():
        with suppress(UserError, OSError), locked_output(out, ()):
            _sweep(out, settings, RESULTS)


def _sweep(out: Path, settings: FileRetentionSettings, closed: Iterable[str]) -> None:
    """`closed` match the files of `out` itself that nothing is writing."""
    earlier = [each for each in (out / EARLIER).glob("*") if each.name.isdecimal()]
    earlier.sort(key=lambda folder: -int(folder.name))
    oldest_s = time.time() - (settings.retention_days or inf) * DAY_S
    # Room is left for the piece that is being cut, its copy, and the next one.
    room = settings.frames_mb * 1e6 * (PIECES - 3) / PIECES
    unwanted = [file for file in _matching(out, closed) if _is_expired(file, oldest_s)]
    for folder in earlier:
        is_live = (folder / LIVE_MARK).exists()
        for file in _matching(folder, RESULTS):
            is_bounded = is_live and file.stem in PER_FRAME
            room -= file.stat().st_size * is_bounded
            if _is_expired(file, oldest_s) or (is_bounded and room < 0):
                unwanted.append(file)
    for file in unwanted:
        file.unlink()
    for folder in earlier:
        _remove_if_empty(folder)


def _is_expired(file: Path, oldest_s: float) -> bool:
    return file.name != LIVE_MARK and file.stat().st_mtime < oldest_s


def _matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        (folder / "overlay").rmdir()
    if folder.is_dir() and all(path.name == LIVE_MARK for path in folder.iterdir()):
        (folder / LIVE_MARK).unlink(missing_ok=True)
        folder.rmdir()
