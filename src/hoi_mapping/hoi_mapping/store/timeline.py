"""Cutting a stream of stamps into runs: unbroken stretches of Unix time, each counted once."""

import logging
import time
from dataclasses import dataclass

from hoi_mapping.store.recording import Recording

UNIX_TIMES_FROM_S = 1e9
"""Earlier stamps (before 2001) count from a file's first frame or a simulator's start."""
BREAK_S = 60

log = logging.getLogger(__name__)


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
        """The run that this instant belongs to; None while stored live time comes round again."""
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
