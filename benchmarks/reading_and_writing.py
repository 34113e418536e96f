"""Times what `hoi run` does around recognition: reading frames and writing results.

./hoi exec python benchmarks/reading_and_writing.py CLIP

It uses the first second of CLIP, at three sizes.
"""

import itertools
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from hoi_bringup.running.overlays import Overlays
from hoi_bringup.running.recognition import Result
from hoi_mapping.outputs.jsonl import ResultLines
from hoi_mapping.records import View
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import Body, Frame, Interaction, Interactions, Person
from hoi_perception.sources.depth import Registration
from hoi_perception.sources.open import open_source

sys.path.append(str(Path(__file__).parents[1] / "test" / "support"))
from bag_writing import camera_messages, write_bag
from video_writing import write_video

FRAMES = 30
SIZES = ((640, 480), (1920, 1080), (3840, 2160))


def ms_a_frame(work: Callable[[], object]) -> float:
    """The best of three runs, of processor time on all threads."""
    times_s = []
    for _ in range(3):
        start_s = time.process_time()
        work()
        times_s.append(time.process_time() - start_s)
    return min(times_s) / FRAMES * 1000


def one_caller(size: tuple[int, int]) -> Interactions:
    landmarks_px = np.random.default_rng(0).uniform(0.3, 0.7, (33, 2)) * size
    xyxy = np.array([0.3, 0.3, 0.7, 0.7]) * (size * 2)
    call = Interaction("calling", "cell phone", 0.9)
    body = Body(1, xyxy, landmarks_px, np.ones(33), np.zeros((33, 3)))
    return Interactions(0, size, 0.5, (Person(body, "sitting", 1, (call,), (call,)),))


def measure(frames: list[Frame], folder: Path) -> dict[str, float]:
    size, seen = frames[0].size, one_caller(frames[0].size)
    video = write_video(folder / "clip.mp4", [frame.image for frame in frames])
    bag = write_bag(folder / "bag", camera_messages(frames, compressed=True))
    intrinsics = Intrinsics(
        size,
        np.array([[size[0], 0, size[0] / 2], [0, size[0], size[1] / 2], [0, 0, 1]]),
        np.zeros(5),
    )
    registration = Registration(intrinsics.for_size((640, 640 * size[1] // size[0])), intrinsics)
    depth_m = np.full((640 * size[1] // size[0], 640), 2, np.float32)

    def read(path: Path) -> int:
        return sum(1 for _ in open_source(str(path)))

    def register() -> None:
        for _ in frames:
            registration.apply(depth_m, Transform.identity())

    def write_lines() -> None:
        with ResultLines(Path(tempfile.mkdtemp(dir=folder))) as lines:
            for frame in frames:
                lines.write_frame(frame.source, frame.index, seen)

    def write_overlay() -> None:
        with Overlays(folder, has_one_camera=True) as overlays:
            for frame in frames:
                overlays.add(Result(frame, View("camera", seen)))

    return {
        "Read H.264 video": ms_a_frame(lambda: read(video)),
        "Read JPEG from an mcap bag": ms_a_frame(lambda: read(bag)),
        "Register depth that is 640 wide": ms_a_frame(register),
        "Write `frames.jsonl`": ms_a_frame(write_lines),
        "Draw and encode the overlay": ms_a_frame(write_overlay),
    }


def main() -> None:
    frames = list(itertools.islice(open_source(sys.argv[1]), FRAMES))
    columns = []
    for size in SIZES:
        sized = [replace(frame, image=cv2.resize(frame.image, size)) for frame in frames]
        with tempfile.TemporaryDirectory() as folder:
            columns.append(measure(sized, Path(folder)))
    print("| Processor time a frame, ms |", " | ".join(f"{w}x{h}" for w, h in SIZES), "|")
    print("|---|" + "---:|" * len(SIZES))
    for step in columns[0]:
        print(f"| {step} |", " | ".join(f"{column[step]:.2f}" for column in columns), "|")


if __name__ == "__main__":
    main()
