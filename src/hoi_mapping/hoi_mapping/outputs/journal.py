"""Fusion's state file, from which a successor ends what a killed fusion left open."""

import fcntl
import json
import logging
import os
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hoi_mapping.records import Episode, Transition

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class State:
    last_id: int = 0
    """The highest that a person has had."""
    subscribers: int = 0
    """How many were listening to events."""
    events: tuple[Episode | Transition, ...] = ()
    """The ends and exits that subscribers are owed."""


class Journal(AbstractContextManager["Journal"]):
    """Rewritten in place by one system call, so a kill cannot tear it and a full disk rarely
    stops it. The file appears with the first save."""

    def __init__(self, path: Path) -> None:
        self.error: str | None = None
        self._path = path
        self._descriptor: int | None = None

    def load(self) -> State:
        if not self._path.exists():
            return State()
        try:
            self._open()
            saved = json.loads(self._path.read_bytes())
            events = tuple(map(event_from_json, saved["events"]))
            return State(int(saved["last_id"]), int(saved["subscribers"]), events)
        except (OSError, ValueError, TypeError, KeyError) as error:
            _log.warning("starting without %s: %s", self._path, error)
            return State()

    def save(self, state: State) -> None:
        self.error = None
        try:
            descriptor = self._open()
            content = to_json(state).encode()
            os.pwrite(descriptor, content.ljust(os.fstat(descriptor).st_size), 0)
        except OSError as error:
            self.error = f"cannot save {self._path}: {error}"

    def __exit__(self, *_: object) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)

    def _open(self) -> int:
        if self._descriptor is None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
        with suppress(BlockingIOError):
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return self._descriptor
        raise OSError("another fusion node uses it")


def to_json(record: State | Episode) -> str:
    return json.dumps(asdict(record), default=np.ndarray.tolist)


def event_from_json(fields: Any) -> Episode | Transition:
    fields = {k: tuple(v) if isinstance(v, list) else v for k, v in dict(fields).items()}
    if fields.get("position_map") is not None:
        fields["position_map"] = np.array(fields["position_map"])
    return Transition(**fields) if "kind" in fields else Episode(**fields)
