"""Ctrl-C and SIGTERM: one KeyboardInterrupt, time to close files, and an end within 3 s."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import FrameType

GRACE_S = 2.7
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass
class _Interrupt:
    number: int | None = None
    is_held: bool = False


_interrupt = _Interrupt()


@contextmanager
def exit_on_interrupt() -> Iterator[None]:
    """Wraps a whole program. Signals after the first are ignored, so they cannot cut clean-up."""
    for number in _SIGNALS:
        signal.signal(number, _on_signal)
    receiver, sender = os.pipe()
    os.set_blocking(sender, False)
    signal.set_wakeup_fd(sender)
    threading.Thread(target=_enforce_deadline, args=(receiver,), daemon=True).start()
    try:
        yield
    finally:
        # Whatever was raised: a library that is interrupted as it loads raises errors of its own.
        if _interrupt.number is not None:
            with suppress(OSError):
                sys.stdout.flush()
            os._exit(128 + _interrupt.number)  # Does not wait for threads that are in inference.


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Defers an interrupt until a short block, such as a write to several files, is done."""
    before, _interrupt.is_held = _interrupt.number, True
    try:
        yield
    finally:
        _interrupt.is_held = False
    if _interrupt.number != before:
        raise KeyboardInterrupt


def _on_signal(number: int, _frame: FrameType | None) -> None:
    if _interrupt.number is None:
        _interrupt.number = number
        if not _interrupt.is_held:
            raise KeyboardInterrupt


def _enforce_deadline(receiver: int) -> None:
    """Python runs no handler while native code, such as a model's compiler, has the main thread."""
    while (number := os.read(receiver, 1)[0]) not in _SIGNALS:
        pass
    time.sleep(GRACE_S)
    os._exit(128 + number)
