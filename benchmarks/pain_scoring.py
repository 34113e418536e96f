"""Times `hoi pain score` on HICO-DET's test set, with 100 noisy triplets for each image.

./hoi exec python benchmarks/pain_scoring.py instances_test2015.json [--kept PREDICTIONS]
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from hoi_perception.geometry import boxes
from hoi_perception.pain.data.dataset import Dataset
from hoi_perception.pain.data.reading import read_dataset
from hoi_perception.pain.data.triplet_lines import line_of
from hoi_perception.pain.settings import DataSettings
from hoi_perception.util.arrays import Floats

TRIPLETS = 100
NEAR_TRUTH = 15


def write_noisy_predictions(dataset: Dataset, path: Path) -> None:
    """Some are an image's truths with shaken boxes; the rest are other images' truths."""
    random, truth = np.random.default_rng(0), dataset.triplets

    def shaken(xyxy: Floats) -> Floats:
        return xyxy + random.normal(0, 0.12, xyxy.shape) * np.tile(boxes.sizes(xyxy), 2)

    with path.open("w") as lines:
        for image, name in enumerate(dataset.names):
            rows, scores = random.integers(len(truth), size=TRIPLETS), random.random(TRIPLETS)
            if len(own := np.flatnonzero(truth.images == image)):
                rows[:NEAR_TRUTH] = random.choice(own, NEAR_TRUTH)
                scores[:NEAR_TRUTH] += 0.3
            drawn = truth[rows]
            human, target = shaken(drawn.human_xyxy), shaken(drawn.object_xyxy)
            guesses = replace(drawn, scores=scores / 1.3, human_xyxy=human, object_xyxy=target)
            lines.write(line_of(name, guesses, dataset.verbs, dataset.objects))


def main(annotations: str, kept: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        predictions = Path(kept or f"{folder}/predictions.jsonl")
        write_noisy_predictions(read_dataset(Path(annotations), DataSettings()), predictions)
        files = f"--annotations={annotations}", f"--predictions={predictions}"
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "hoi_bringup", "pain", "score", *files], check=True)
        print(f"The whole command took {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    typer.run(main)
