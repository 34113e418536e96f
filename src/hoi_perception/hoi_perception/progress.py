"""A bar on standard error for a long job. Outside a terminal, nothing is shown."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

Item = TypeVar("Item")


def tracked(items: Iterable[Item], title: str, count: int | None = None) -> Iterator[Item]:
    """`count` is needed for items that have no length."""
    with _bar() as bar:
        yield from bar.track(items, count, description=title)


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share that is done."""
    with _bar() as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)


def _bar() -> Progress:
    console = Console(stderr=True)
    is_first_process = os.environ.get("RANK", "0") == "0"  # Of torchrun's several.
    is_shown = console.is_terminal and is_first_process
    return Progress(console=console, transient=True, disable=not is_shown)
