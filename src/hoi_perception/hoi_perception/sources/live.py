"""What live sources share: only the newest frame is kept, and a lost connection is made again."""

import logging
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.records import Frame
from hoi_perception.sources.source import Source
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError

STALL_S = 4.0
_RETRY_S = 1.0
_log = logging.getLogger(__name__)


class UnreachableError(UserError):
    """A camera cannot be reached. Unlike a wrong login, this may be temporary."""


@dataclass(frozen=True, slots=True)
class Capture:
    """Its pixels are converted on demand, which spares the work for a frame that is dropped."""

    image: Callable[[], Image]
    depth_m: Callable[[], Floats] | None = None
    intrinsics: Intrinsics | None = None


class LiveSource(Source):
    """Captures on its own thread from the start of the iteration, and stamps frames on arrival."""

    is_live = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._first_connection: Iterator[Capture] | None = None
        self._changed = threading.Condition()
        self._newest: tuple[int, float, Capture] | None = None
        self._arrived = 0
        self._last_arrival_s = time.monotonic()

    def connected(self) -> Source:
        """Connects now and returns the source to read. Otherwise reading waits to connect."""
        self._first_connection = self._connect()
        return self

    @abstractmethod
    def _connect(self) -> Iterator[Capture]:
        """This and its iterator raise UserError when the camera cannot be reached."""

    @property
    def problem(self) -> str | None:
        is_stalled = time.monotonic() - self._last_arrival_s > STALL_S
        return self.connection_error or (f"{self.name} sends no frames" if is_stalled else None)

    def close(self) -> None:
        with self._changed:
            super().close()
            self._changed.notify_all()

    def _frames(self) -> Iterator[Frame]:
        self._last_arrival_s = time.monotonic()
        threading.Thread(target=self._capture, name="capture", daemon=True).start()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._newest or self._closed.is_set())
                newest, self._newest = self._newest, None
            if newest is None:
                return
            index, time_s, capture = newest
            depth_m = capture.depth_m() if capture.depth_m else None
            yield Frame(
                self.name, index, time_s, capture.image(), False, depth_m, capture.intrinsics
            )

    def _capture(self) -> None:
        while not self._closed.is_set():
            try:
                connection, self._first_connection = self._first_connection, None
                self._receive(connection or self._connect())
            except UserError as error:
                if self.connection_error is None:
                    _log.warning("%s; reconnecting", error)
                self.connection_error = str(error)
            self._closed.wait(_RETRY_S)

    def _receive(self, connection: Iterator[Capture]) -> None:
        for capture in connection:
            if self._closed.is_set():
                return
            if self.connection_error:
                _log.warning("%s is back" if self._arrived else "%s has joined", self.name)
            self.connection_error, self._last_arrival_s = None, time.monotonic()
            with self._changed:
                self.dropped += self._newest is not None
                self._newest = self._arrived, time.time(), capture
                self._arrived += 1
                self._changed.notify()
        raise UserError(f"{self.name} stopped sending")
