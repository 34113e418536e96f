"""Times a PAIN model's export against PyTorch eager: one photo at a time, on all cores.

./hoi exec python benchmarks/pain_speed.py MODEL_FOLDER PHOTOS
"""

import time
from pathlib import Path
from statistics import median

import typer

from hoi_perception.networks.pain.runner import ExportedPain
from hoi_perception.pain.data.detections import sighting
from hoi_perception.pain.model.checkpoint import EagerPain
from hoi_perception.sources.photos import read_photo
from hoi_perception.util.files import in_natural_order

PHOTOS = 12


def main(model: Path, photos: Path) -> None:
    files = in_natural_order(photos)[:PHOTOS]
    scenes = [(read_photo(file), sighting(file).keypoints) for file in files]
    medians_ms = {}
    for name, runner in ("PyTorch", EagerPain(model)), ("OpenVINO", ExportedPain(model, "CPU")):
        times_ms = []
        for scene in scenes * 2:  # The first round meets each shape for the first time.
            started = time.perf_counter()
            runner.run(*scene)
            times_ms.append(1000 * (time.perf_counter() - started))
        medians_ms[name] = median(times_ms[len(scenes) :])
        print(f"{name}: {medians_ms[name]:.0f} ms a photo")
    print(f"{medians_ms['PyTorch'] / medians_ms['OpenVINO']:.1f} times as fast")


if __name__ == "__main__":
    typer.run(main)
