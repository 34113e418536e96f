"""The report at the end of a run, which an interrupt leaves little time for."""

import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path

from hoi_bringup.interrupts import GRACE_S
from hoi_mapping.outputs.report.page import write_report

_TO_EXIT_S = 0.6


@contextmanager
def reporting(store: Path, page: Path) -> Iterator[None]:
    """Writes the report after the block. If an interrupt leaves no time for it, it says so."""
    deadline_s = time.monotonic() + GRACE_S - _TO_EXIT_S
    try:
        yield
    finally:
        done: Future[None] = Future()
        threading.Thread(
            target=_write, args=(store, page, done), name="report", daemon=True
        ).start()
        is_interrupted = isinstance(sys.exception(), KeyboardInterrupt)
        try:
            done.result(deadline_s - time.monotonic() if is_interrupted else None)
        except (TimeoutError, KeyboardInterrupt):
            print(f"hoi: no time for the report; `hoi report {store}` writes it", file=sys.stderr)
            raise KeyboardInterrupt from None


def _write(store: Path, page: Path, done: Future[None]) -> None:
    try:
        write_report(store, page)
        done.set_result(None)
    except Exception as error:
        done.set_exception(error)
