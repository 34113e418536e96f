"""Finds the public footage that the benchmarks read."""

import sys
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def public(pattern: str) -> list[Path]:
    """The files of `DATA` that match, in order."""
    return sorted(DATA.glob(pattern)) or sys.exit(
        f"there is no {DATA / pattern}: see docs/accuracy.md"
    )
