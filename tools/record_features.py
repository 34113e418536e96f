"""Remakes the pixel-free recordings on which the shipped classifier is tested.

    ./hoi exec python tools/record_features.py FOLDER_OF_CLIPS

A recording holds the appearance stage's output for each frame: landmarks, boxes and appearance
vectors. It serves for any refitted model, until the appearance network changes.
"""

import json
import lzma
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from hoi_perception.pipeline import BodyPipeline
from hoi_perception.records import Bodies, Body, ObjectDetection
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.arrays import Floats

FOLDER = Path(__file__).parents[1] / "test" / "recorded_features"
CLIPS = ("subject1_adl10", "subject3_adl07", "subject3_adl15", "subject3_adl20")


def record(clip: Path) -> Iterator[Bodies]:
    pipeline = BodyPipeline(PerceptionSettings(), needs_objects=lambda: False)
    with open_source(str(clip)) as source:
        yield from (bodies for _, bodies in pipeline.run(source))


def write(name: str, frames: Iterable[Bodies]) -> None:
    def rounded(values: Floats) -> Any:
        return values.astype(float).round(1 if np.abs(values).max(initial=0) > 5 else 3).tolist()

    text = "\n".join(json.dumps(asdict(frame), default=rounded) for frame in frames)
    (FOLDER / f"{name}.jsonl.xz").write_bytes(lzma.compress(text.encode()))


def read(name: str) -> Iterator[Bodies]:
    def with_arrays(fields: dict[str, Any]) -> dict[str, Any]:
        return {k: np.array(v, np.float32) if isinstance(v, list) else v for k, v in fields.items()}

    for line in lzma.decompress((FOLDER / f"{name}.jsonl.xz").read_bytes()).splitlines():
        frame = json.loads(line)
        yield Bodies(
            frame["time_s"],
            tuple(frame["image_size"]),
            tuple(Body(**with_arrays(each)) for each in frame["people"]),
            np.array(frame["appearance"], np.float32),
            frame["extractor"],
            tuple(ObjectDetection(**with_arrays(each)) for each in frame["objects"]),
        )


if __name__ == "__main__":
    for name in CLIPS:
        write(name, record(Path(sys.argv[1], f"{name}.mp4")))
