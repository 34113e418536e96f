"""Ctrl-C, SIGTERM and SIGHUP: one KeyboardInterrupt, time to close files, and an end within 3 s."""

import os
import select
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import FrameType

GRACE_S = 2.7
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@dataclass
class _Interrupt:
    number: int | None = None
    is_held: bool = False


_interrupt = _Interrupt()


@contextmanager
def exit_on_interrupt() -> Iterator[None]:
    """Wraps a whole program. Signals after the first are ignored, so they cannot cut clean-up."""
    for number in _SIGNALS:
        is_under_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
        if not is_under_nohup:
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
        _discard_unread_output()
        if not _interrupt.is_held:
            raise KeyboardInterrupt


def _discard_unread_output() -> None:
    """A write to a closed terminal or pipe would raise in the middle of the clean-up."""
    outputs = select.poll()
    for descriptor in (1, 2):
        outputs.register(descriptor, select.POLLHUP | select.POLLERR)
    for descriptor, _ in outputs.poll(0):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _enforce_deadline(receiver: int) -> None:
    """Python runs no handler while native code, such as a model's compiler, has the main thread."""
    while (number := os.read(receiver, 1)[0]) not in _SIGNALS:
        pass
    time.sleep(GRACE_S)
    os._exit(128 + number)
