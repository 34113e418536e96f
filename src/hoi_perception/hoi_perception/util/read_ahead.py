"""Runs an iterator in a thread of its own, a bounded way ahead of its consumer."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def read_ahead(
    items: Iterable[Item], share: Callable[[Item], float]
) -> Generator[Item, None, None]:
    """The same items and errors. `share` is the fraction of the buffer that an item fills."""
    ready: queue.SimpleQueue[tuple[Item, float] | Exception | None] = queue.SimpleQueue()
    room = threading.Condition()
    waiting, is_wanted = 0.0, True

    def read() -> None:
        nonlocal waiting
        try:
            for item in items:
                with room:
                    waiting += (its_share := share(item))
                    ready.put((item, its_share))
                    while waiting >= 1 and is_wanted:
                        room.wait()
                if not is_wanted:
                    break
            ready.put(None)
        except Exception as error:
            ready.put(error)

    reader = threading.Thread(target=read, name="reader", daemon=True)
    reader.start()
    try:
        while (entry := ready.get()) is not None:
            if isinstance(entry, Exception):
                raise entry
            with room:
                waiting -= entry[1]
                room.notify()
            yield entry[0]
    finally:
        with room:
            is_wanted = False
            room.notify()
        reader.join()  # The caller is about to close the source that it reads.
