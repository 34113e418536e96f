"""Rewrites the small files that ship beside the networks, after a change to one of them.

    ./hoi exec python tools/measure_networks.py PHOTOS/train.csv

New ranges change the appearance vectors a little, so run `hoi train` afterwards.
"""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from hoi_perception.learning.labels.files import LabelledPhoto, read_labels
from hoi_perception.learning.training import degradation
from hoi_perception.networks.detr import detector as detr
from hoi_perception.networks.quantised import QuantisedNetwork, measured_ranges
from hoi_perception.networks.siglip import embedder
from hoi_perception.networks.siglip.text import embedded
from hoi_perception.settings import DetectionSettings
from hoi_perception.sources.photos import read_photo
from hoi_perception.stages import appearance

SAMPLES = 48


def write_ranges(network: QuantisedNetwork, samples: Iterable[Sequence[Any]]) -> None:
    layers = network.layers(None)
    inputs = network.build(layers).get_parameters()
    network.ranges_file.write_bytes(save(measured_ranges(layers, inputs, samples)))


def main(labels: Path) -> None:
    rows = read_labels(labels)
    near = [
        (read_photo(row.file), row.xyxy)
        for row in rows[:: max(len(rows) // SAMPLES, 1)]
        if isinstance(row, LabelledPhoto) and row.xyxy is not None
    ]
    samples = [view if index % 3 else degradation.far(*view) for index, view in enumerate(near)]
    pixels = DetectionSettings().detector_pixels
    write_ranges(detr.NETWORK, (detr.inputs(image, pixels) for image, _ in samples))
    write_ranges(embedder.NETWORK, ([embedder.upper_body(*view)] for view in samples))
    captions = {
        kind: np.array([embedded(text) for text in texts])
        for kind, texts in appearance.CAPTIONS.items()
    }
    appearance.CAPTIONS_FILE.write_bytes(save(captions))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
