"""Scores the default model on V-COCO's test images, which are another source than its training.

./hoi exec python benchmarks/other_photos.py DATA/vcoco
"""

from pathlib import Path

import numpy as np
import typer

from hoi_perception.classes import NOTHING, Label
from hoi_perception.learning.evaluation.photos import evaluate_photos
from hoi_perception.learning.evaluation.text import as_text
from hoi_perception.learning.labels.files import LabelledPhoto
from hoi_perception.learning.training.labelled_people import vcoco_people
from hoi_perception.settings import PerceptionSettings

USES = ("calling", "reading", "working")


def main(folder: Path) -> None:
    rows = [
        LabelledPhoto(person.file, label, np.array(person.xyxy), person.file.name)
        for person in vcoco_people(folder, ["test"])
        for label in [each for each in person.labels if each.verb in USES] or [Label(NOTHING)]
    ]
    print(as_text(evaluate_photos(rows, PerceptionSettings(), False, lambda _: None)))


if __name__ == "__main__":
    typer.run(main)
