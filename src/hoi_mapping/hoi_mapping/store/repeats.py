"""Decides which runs count, when the same footage has been recorded more than once."""

import logging
import sqlite3
from typing import NamedTuple

from hoi_mapping.store.reader import COUNTED
from hoi_mapping.store.recordings import Recording
from hoi_mapping.store.timeline import Run
from hoi_mapping.store.writing import delete_run, mark_stale

_AS_FAR = 0.98
_SLACK_S = 3.0
_log = logging.getLogger(__name__)


class _Play(NamedTuple):
    id: int
    sources: frozenset[str]
    length_s: float

    def outranks(self, other: "_Play") -> bool:
        """The one that got further wins, then the one with more cameras, then the later."""
        if not (self.sources <= other.sources or self.sources >= other.sources):
            return False
        shorter_s, longer_s = sorted((self.length_s, other.length_s))
        if shorter_s < _AS_FAR * longer_s:
            return self.length_s > other.length_s
        return (len(self.sources), self.id) > (len(other.sources), other.id)


def judge_recording(
    connection: sqlite3.Connection, run: Run, recording: Recording, is_final: bool
) -> None:
    """Of the runs over one recording, one counts. At the end, those that it replaces go."""
    sources = frozenset(recording.fingerprint.split())
    rows = connection.execute(
        "SELECT id, recording, end_s - start_s FROM runs WHERE recording NOT NULL"
    )
    plays = [_Play(number, frozenset(text.split()), length_s) for number, text, length_s in rows]
    for play in [each for each in plays if each.sources & sources]:
        winners = [each for each in plays if each.outranks(play)]
        is_own = play.id == run.id
        was_live = is_own and recording.has_stamps and _was_received_live(connection, run)
        if is_own or any(each.id == run.id for each in winners) or not winners:
            _set_counted(connection, play.id, not (winners or was_live))
        if is_final and (
            was_live or any(is_own or each.sources >= play.sources for each in winners)
        ):
            delete_run(connection, play.id)
            if is_own:
                _log.warning("The store already holds this recording; not counting it twice")


def judge_live(connection: sqlite3.Connection, run: Run, is_final: bool) -> None:
    """A run whose time is stored already counts only if other things happened in it."""
    assert run.id is not None
    total_s, known_s = _episode_seconds(connection, run, "1")
    is_news = total_s - known_s > max(total_s / 2, _SLACK_S)
    _set_counted(connection, run.id, is_news)
    if is_final and not is_news:
        delete_run(connection, run.id)


def _was_received_live(connection: sqlite3.Connection, run: Run) -> bool:
    """The bag was recorded from, or played into, a live run. Only the same episodes show that."""
    around = connection.execute(
        "SELECT id FROM counted_runs WHERE recording IS NULL AND start_s <= ? AND end_s >= ?",
        (run.start_s + _SLACK_S, run.end_s - _SLACK_S),
    ).fetchone()
    if not around:
        return False
    same_start = (
        f"max(other.start_s, ?2) BETWEEN own.start_s - {_SLACK_S} AND own.start_s + {_SLACK_S}"
    )
    total_s, known_s = _episode_seconds(connection, run, f"run = {around[0]:d} AND {same_start}")
    return known_s > total_s / 2


def _episode_seconds(
    connection: sqlite3.Connection, run: Run, condition: str
) -> tuple[float, float]:
    """Of the run's episodes: all, and those that another run's episodes of that verb cover."""
    total_s, known_s = connection.execute(
        f"""SELECT total(end_s - start_s), total(min(end_s - start_s, (
            SELECT total(min(other.end_s, own.end_s) - max(other.start_s, own.start_s))
            FROM episodes AS other WHERE other.start_s BETWEEN
                own.start_s - (SELECT max(longest_episode_s) FROM runs) AND own.end_s
            AND other.end_s > own.start_s AND other.verb = own.verb AND run != ?1 AND {COUNTED}
            AND {condition})))
        FROM episodes AS own WHERE start_s BETWEEN ?2 - {_SLACK_S} AND ?3 AND run = ?1""",
        (run.id, run.start_s, run.end_s),
    ).fetchone()
    return total_s, known_s


def _set_counted(connection: sqlite3.Connection, run: int, is_counted: bool) -> None:
    changed = connection.execute(
        "UPDATE runs SET is_counted = ?2 WHERE id = ?1 AND is_counted != ?2"
        " RETURNING start_s, end_s",
        (run, is_counted),
    )
    for start_s, end_s in changed.fetchall():
        mark_stale(connection, start_s, end_s)
