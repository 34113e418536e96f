"""A bar on standard error for a long loop."""

import os
from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def tracked(items: Iterable[Item], title: str) -> Iterable[Item]:
    """Shows nothing outside a terminal, and one bar for all of torchrun's processes."""
    console = Console(stderr=True)
    is_shown = console.is_terminal and os.environ.get("RANK", "0") == "0"
    return track(items, title, console=console, transient=True, disable=not is_shown)
