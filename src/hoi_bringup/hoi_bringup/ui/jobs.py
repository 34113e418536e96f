"""The one action that is under way, and how far it has got."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hoi_bringup.ui.feeds import Json
from hoi_perception.util.errors import UserError

_POLL_S = 0.015


class BusyError(UserError):
    pass


class Jobs:
    def __init__(self) -> None:
        self.progress: Json | None = None
        self._running, self._stopped = threading.Lock(), threading.Event()

    @contextmanager
    def alone(self) -> Iterator[None]:
        if not self._running.acquire(blocking=False):
            raise BusyError("another change is under way; try again when it has finished")
        self._stopped.clear()
        try:
            yield
        finally:
            self.progress = None
            self._running.release()

    def say(self, text: str, left_s: float | None = None) -> None:
        self.progress = {"text": text, "left_s": None if left_s is None else int(left_s) + 1}

    def countdown(self, seconds: float) -> Iterator[float]:
        """The time that is left, more often than any camera sends, until it is up or stopped."""
        end_s = time.monotonic() + seconds
        while not self._stopped.wait(_POLL_S) and (left_s := end_s - time.monotonic()) > 0:
            yield left_s

    def stop(self) -> None:
        self._stopped.set()
