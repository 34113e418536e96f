"""Makes footage of a given size, rate and length out of any clip."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import av

from hoi_perception.networks.assets import WheelFile
from hoi_perception.sources.open import open_source
from hoi_perception.util.arrays import Image
from hoi_perception.util.images import letterboxed

SAMPLE = WheelFile(
    "pose2sim==0.10.49",
    "Pose2Sim/Demo_SinglePerson/videos/cam04.mp4",
    "b5c0e7863fd70d008e7178d3c556b045b0ea5f78fcd61ca548a0b2e807e641f7",
)
"""One person who never stops moving. By David Pagnon, under the BSD 3-Clause licence."""

SIZE = (640, 480)
FPS = 30


def images(clip: Path, seconds: float, size: tuple[int, int] = SIZE, fps: int = FPS) -> list[Image]:
    """The clip's start as a camera of that size and rate would have given it."""
    taken: list[Image] = []
    with open_source(str(clip)) as source:
        for frame in source:
            if frame.time_s >= seconds:
                break
            if (due := round(frame.time_s * fps) + 1 - len(taken)) > 0:
                taken += [letterboxed(frame.image, size).image] * due
    return taken


def there_and_back(images: list[Image], count: int) -> Iterator[Image]:
    """Lengthens a clip with no cut in it, at which every tracker would have to start again."""
    return itertools.islice(itertools.cycle(images + images[-2:0:-1]), count)


def write_video(path: Path, images: Iterable[Image], fps: int = FPS) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, {"preset": "veryfast", "crf": "20"})
        for index, image in enumerate(images):
            if index == 0:
                stream.height, stream.width = image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
        container.mux(stream.encode())
