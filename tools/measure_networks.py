"""Rewrites the small files that ship beside the networks, after a change to one of them.

    ./hoi exec python tools/measure_networks.py PHOTOS/train.csv

New ranges change the appearance vectors a little, so run `hoi train` afterwards.
"""

import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from hoi_perception.detection import appearance, detr, second_look
from hoi_perception.labels.files import LabelledPhoto, read_labels
from hoi_perception.settings import DetectionSettings
from hoi_perception.sources.photos import read_photo
from hoi_perception.training import views
from hoi_perception.training.captions import embedded

SAMPLES = 48


def main(labels: Path) -> None:
    rows = read_labels(labels)
    near = [
        (read_photo(row.file), row.xyxy)
        for row in rows[:: max(len(rows) // SAMPLES, 1)]
        if isinstance(row, LabelledPhoto) and row.xyxy is not None
    ]
    samples = [view if index % 3 else views.far(*view) for index, view in enumerate(near)]
    pixels = DetectionSettings().detector_pixels
    detr.NETWORK.measure_ranges(detr.inputs(image, pixels) for image, _ in samples)
    appearance.NETWORK.measure_ranges([appearance.upper_body(*view)] for view in samples)
    captions = {
        kind: np.array([embedded(text) for text in texts])
        for kind, texts in second_look.CAPTIONS.items()
    }
    second_look.CAPTIONS_FILE.write_bytes(save(captions))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
