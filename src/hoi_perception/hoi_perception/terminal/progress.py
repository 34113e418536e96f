"""How far a long job has come, on standard error: a bar, or in a log a line now and then."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from operator import length_hint
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

Item = TypeVar("Item")

PLAIN_EVERY_S = 10.0


def tracked(items: Iterable[Item], title: str, count: int | None = None) -> Iterator[Item]:
    """`count` is needed for items that have no length."""
    total = count or length_hint(items)
    with progress(title) as on_progress:
        for done, item in enumerate(items, 1):
            yield item
            on_progress(done / total)


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share that is done."""
    console = Console(stderr=True)
    if os.environ.get("RANK", "0") != "0":  # Of torchrun's processes, the first speaks for all.
        yield lambda share: None
    elif console.is_terminal:
        with Progress(console=console, transient=True) as bar:
            task = bar.add_task(title, total=1)
            yield lambda share: bar.update(task, completed=share)
    else:
        yield _plain_lines(title)


def _plain_lines(title: str) -> Callable[[float], None]:
    shown_s = time.monotonic()

    def show(share: float) -> None:
        nonlocal shown_s
        if time.monotonic() > shown_s + PLAIN_EVERY_S:
            shown_s = time.monotonic()
            print(f"{title}: {share:.0%}", file=sys.stderr, flush=True)

    return show
