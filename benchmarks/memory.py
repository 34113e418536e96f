"""Follows the memory of `hoi run` through an hour of a room that people enter and leave.

./hoi exec python benchmarks/memory.py [--minutes 60]
"""

import math
import tempfile
from pathlib import Path
from statistics import median

import typer

from hoi_bringup.bench import footage, hardware
from public_data import public
from timed_run import repeated, timed_run

PARTS = 6


def main(minutes: float = 60) -> None:
    with tempfile.TemporaryDirectory() as folder:
        room = Path(folder, "room.mp4")
        turn_s = min(minutes * 60 / PARTS, 120)
        footage.write_video(room, footage.images(public("room/one-by-one.mp4")[0], turn_s))
        run = timed_run(repeated(room, math.ceil(minutes * 60 / turn_s)))
    last = run.samples[-1]
    print(f"{hardware.description()}: {last.frames} frames at {run.fps:.0f} fps")
    print(f"Peak: {last.peak_mb:.0f} MB\n| Up to minute | Median resident MB |\n|---|---|")
    for part in range(PARTS):
        within = [s.resident_mb for s in run.samples if s.frames * PARTS // last.frames == part]
        print(f"| {minutes * (part + 1) / PARTS:.3g} | {median(within):.0f} |")


if __name__ == "__main__":
    typer.run(main)
