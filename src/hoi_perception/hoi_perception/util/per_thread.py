"""One object for each thread, since an inference request serves one thread at a time."""

import threading
from collections.abc import Callable
from typing import TypeVar

Own = TypeVar("Own")


def per_thread(create: Callable[[], Own]) -> Callable[[], Own]:
    """Gives the calling thread's object, which is created at its first call."""
    local = threading.local()

    def get() -> Own:
        if not hasattr(local, "own"):
            local.own = create()
        own: Own = local.own
        return own

    return get
