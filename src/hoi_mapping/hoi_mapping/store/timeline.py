"""Cuts stamps into runs, and gives each its Unix times."""

import time
from dataclasses import dataclass

from hoi_mapping.store.recordings import UNIX_TIMES_FROM_S, Recording

BREAK_S = 60
_ON_TIME_S = 2.0
"""Stamps this near the wall clock come from a camera, not from a bag."""
_SLACK_S = 3.0
"""Two plays of one bag may start and end this far apart."""


@dataclass(eq=False, slots=True)
class Run:
    offset_s: float
    """Added to a stamp, gives Unix time."""
    start_s: float
    end_s: float
    may_repeat: bool = False
    """The store holds its time already, so it may be a bag that is played again."""
    longest_episode_s: float = 0.0
    id: int | None = None
    written_s: float | None = None
    """Its end at the last write."""


class Timeline:
    def __init__(self, recording: Recording | None, stored: list[tuple[float, float]]) -> None:
        """`stored` are the start and end of earlier runs: over this recording, or else of all."""
        self._recording = recording
        self._stored = stored
        self._session = ""
        self._earliest_s = float("inf")
        self._is_camera = False
        self.run: Run | None = None

    def advance(self, stamp_s: float, session: str | None = None) -> Run:
        """The run that this instant belongs to."""
        if self._recording is not None:
            self.run = self.run or self._begin_recording(self._recording, stamp_s)
            self.run.offset_s = max(self.run.offset_s, self.run.end_s - stamp_s)
        else:
            if session not in (None, self._session):  # Person ids may start again.
                self._session = session or ""
                self.cut()
            self.run = self._live_run(stamp_s)
        self.run.end_s = stamp_s + self.run.offset_s
        return self.run

    def cut(self) -> None:
        """Ends a live run."""
        if self.run is not None and self._recording is None:
            if not self.run.may_repeat:
                self._stored.append((self.run.start_s, self.run.end_s))
            self.run = None

    def _begin_recording(self, recording: Recording, stamp_s: float) -> Run:
        start_s = recording.start_s
        if recording.has_stamps and 0 <= stamp_s - start_s <= BREAK_S:
            start_s = stamp_s  # A replay that drops frames may lose the first ones.
        elif self._stored and not recording.is_dated:
            start_s = self._stored[-1][0]
        return Run(start_s - stamp_s, start_s, start_s)

    def _live_run(self, stamp_s: float) -> Run:
        run = self.run
        step_s = stamp_s + run.offset_s - run.end_s if run else 0.0
        # A bag that loops goes back to its start. A clock that is set goes back anywhere.
        is_set_back = step_s < -_SLACK_S and stamp_s > self._earliest_s + _SLACK_S
        self._is_camera |= is_set_back or abs(stamp_s - time.time()) < _ON_TIME_S
        self._earliest_s = min(self._earliest_s, stamp_s)
        if run and 0 <= step_s <= BREAK_S:
            slack_s = _SLACK_S if run.may_repeat else 0
            if run.may_repeat == self._is_stored(stamp_s, slack_s, slack_s):
                return run
        self.cut()
        start_s = stamp_s if stamp_s >= UNIX_TIMES_FROM_S else time.time()
        return Run(start_s - stamp_s, start_s, start_s, self._is_stored(stamp_s, _SLACK_S, 0))

    def _is_stored(self, stamp_s: float, early_s: float, late_s: float) -> bool:
        return not self._is_camera and any(
            start_s - early_s <= stamp_s <= end_s + late_s for start_s, end_s in self._stored
        )
