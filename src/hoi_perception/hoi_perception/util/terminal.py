"""Progress on standard error, and the Markdown tables that commands print."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import length_hint
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

Item = TypeVar("Item")

PLAIN_EVERY_S = 10.0


def with_progress(items: Iterable[Item], title: str, count: int | None = None) -> Iterator[Item]:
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
    if os.environ.get("RANK", "0") != "0":  # Of torchrun's processes, only the first prints.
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


def table(headings: Sequence[str], rows: Sequence[Sequence[object]], left: int = 1) -> str:
    """Markdown that also reads well as it is. The first `left` columns hold text."""
    cells = [list(map(str, row)) for row in (headings, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    rule = ["-" * (width - 1) + ("-" if i < left else ":") for i, width in enumerate(widths)]
    aligned = (
        [c.ljust(widths[i]) if i < left else c.rjust(widths[i]) for i, c in enumerate(row)]
        for row in (cells[0], rule, *cells[1:])
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in aligned)
