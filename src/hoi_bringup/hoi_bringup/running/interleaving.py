"""Live cameras' results as they come, each camera on a thread of its own."""

import queue
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Generic, TypeVar

Item = TypeVar("Item")
_TICK_S = 0.25


class Interleaving(Generic[Item]):
    def __init__(self, streams: list[Iterator[Item]]) -> None:
        # A short queue leaves dropping to the sources.
        self._ready: queue.Queue[Item | Exception] = queue.Queue(len(streams))
        self._threads = [
            threading.Thread(target=self._forward, args=(stream,), name="camera", daemon=True)
            for stream in streams
        ]
        for thread in self._threads:
            thread.start()

    def __iter__(self) -> Iterator[list[Item]]:
        """Never ends. Yields an empty list when nothing arrives in time."""
        while True:
            try:
                arrival = self._ready.get(timeout=_TICK_S)
            except queue.Empty:
                yield []
                continue
            if isinstance(arrival, Exception):
                raise arrival
            yield [arrival]

    def join(self) -> None:
        """Waits for the streams to end, and discards what they still give."""
        while any(thread.is_alive() for thread in self._threads):
            with suppress(queue.Empty):
                self._ready.get(timeout=0.02)

    def _forward(self, stream: Iterator[Item]) -> None:
        try:
            for item in stream:
                self._ready.put(item)
        except Exception as error:
            self._ready.put(error)
