"""Times `hoi run` on inputs of many sizes, rates, crowds and lengths.

./hoi exec python benchmarks/inputs.py [--scale 0.2] [WORD ...]    only rows that hold a WORD
"""

import argparse
import itertools
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from hoi_bringup.bench import footage, hardware
from hoi_perception.networks import assets
from hoi_perception.records import Frame
from hoi_perception.util.arrays import Image
from public_data import public
from timed_run import repeated, timed_run

sys.path.append(str(Path(__file__).resolve().parents[1] / "test" / "support"))
from bag_writing import camera_messages, write_bag

(WALKER,) = public("clips/subject1_adl10.mp4")
TURN_S = 1.0
"""Clips are played there and back, so that this much of them makes footage of any length."""


def as_video(images: list[Image], fps: int, seconds: float, folder: Path) -> Path:
    period = 2 * len(images) - 2
    footage.write_video(folder / "video.mp4", footage.there_and_back(images, period), fps)
    return repeated(folder / "video.mp4", max(round(seconds * fps / period), 1))


def one_person(size: tuple[int, int], fps: int, seconds: float, folder: Path) -> Path:
    clip = assets.fetch(footage.SAMPLE) if fps > 30 or size[0] < size[1] else WALKER
    return as_video(footage.images(clip, TURN_S, size, fps), fps, seconds, folder)


def crowd(columns: int, rows: int, seconds: float, folder: Path) -> Path:
    """The walker, cut out and tiled, each tile at its own point of the walk."""
    walk = [image[:, 240:560] for image in footage.images(WALKER, TURN_S, (854, 480))]
    period = list(footage.there_and_back(walk, 2 * len(walk) - 2))

    def tiled(index: int) -> Image:
        tiles = (period[(index + 7 * tile) % len(period)] for tile in itertools.count())
        return np.vstack([np.hstack(list(itertools.islice(tiles, columns))) for _ in range(rows)])

    return as_video([tiled(index) for index in range(len(walk))], 30, seconds, folder)


def photos(count: float, folder: Path) -> Path:
    originals = itertools.cycle(public("photos/train/*.jpg")[::7])
    for index in range(round(count)):
        (folder / f"{index:05}.jpg").symlink_to(next(originals))
    return folder


def bag(seconds: float, folder: Path) -> Path:
    images = footage.there_and_back(footage.images(WALKER, 3), round(seconds * 30))
    frames = (Frame("bag", index, index / 30, image) for index, image in enumerate(images))
    return write_bag(folder / "bag", camera_messages(frames, compressed=True))


# By name: what makes the input from its length and a folder, and that length.
ROWS: dict[str, tuple[Callable[[float, Path], Path], float]] = {
    "640x480, 30 fps": (partial(one_person, (640, 480), 30), 30),
    "640x480, 15 fps": (partial(one_person, (640, 480), 15), 30),
    "640x480, 60 fps": (partial(one_person, (640, 480), 60), 20),
    "1080p": (partial(one_person, (1920, 1080), 30), 20),
    "4K": (partial(one_person, (3840, 2160), 30), 10),
    "portrait 1080x1920": (partial(one_person, (1080, 1920), 30), 20),
    "four people, 1280x480": (partial(crowd, 4, 1), 12),
    "crowd of 16, 2560x960": (partial(crowd, 8, 2), 6),
    "photos, short": (photos, 200),
    "photos, long": (photos, 2000),
    "JPEG bag, short": (bag, 18),
    "JPEG bag, long": (bag, 180),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every input's length")
    asked = parser.parse_args()
    timed_run(public("photos/train/*.jpg")[0])  # Fills the caches.
    print(hardware.description())
    print("| Input | Frames | People a frame | First result, s | Frames a second | Peak MB |")
    print("|---|---|---|---|---|---|")
    for name, (make, length) in ROWS.items():
        if any(word in name for word in asked.words or [""]):
            with tempfile.TemporaryDirectory() as folder:
                run = timed_run(make(length * asked.scale, Path(folder)))
            first, last = run.samples[0], run.samples[-1]
            print(
                f"| {name} | {last.frames} | {run.people_a_frame:.1f} | {first.time_s:.1f} "
                f"| {run.fps:.1f} | {last.peak_mb:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
