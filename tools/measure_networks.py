"""Rewrites the small files that ship beside the networks, after a change to one of them.

    ./hoi exec python tools/measure_networks.py PHOTOS/train.csv

New ranges change the appearance vectors a little, so run `hoi train` afterwards.
"""

import itertools
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save
from sklearn.linear_model import LogisticRegression

from hoi_perception.classes import Label
from hoi_perception.geometry.turns import Turn
from hoi_perception.learning.labels.files import LabelledPhoto, read_labels
from hoi_perception.learning.training import degradation
from hoi_perception.learning.training.labelled_people import vcoco_people
from hoi_perception.networks.detr import detector as detr
from hoi_perception.networks.quantised import QuantisedNetwork, measured_ranges
from hoi_perception.networks.siglip import embedder
from hoi_perception.networks.siglip.text import embedded
from hoi_perception.settings import DetectionSettings
from hoi_perception.sources.open import open_source
from hoi_perception.sources.photos import read_photo
from hoi_perception.stages.detection import orientation, verifier
from hoi_perception.util.arrays import Image
from hoi_perception.util.images import network_input

SAMPLES = 48
PROBE_C = 100


def write_ranges(network: QuantisedNetwork, samples: Iterable[Sequence[Any]]) -> None:
    layers = network.layers(None)
    inputs = network.build(layers).get_parameters()
    network.ranges_file.write_bytes(save(measured_ranges(layers, inputs, samples)))


def write_orientation_probe(data: Path) -> None:
    """Each image is turned all four ways, so it needs no label."""
    network, random = embedder.SiglipEmbedder(DetectionSettings()), np.random.default_rng(0)
    vectors, quarters = [], []
    for number, image in enumerate(upright_images(data)):
        if number % 3 == 0:  # As a dim or an infrared camera gives it.
            grey = image.mean(axis=2, keepdims=True).repeat(3, axis=2)
            image = (grey * random.uniform(0.3, 1)).astype(np.uint8)
        for needed in range(4):
            turned = Turn(-needed % 4, (image.shape[1], image.shape[0])).image(image)
            vectors.append(network.embed_crop(network_input(turned, embedder.SIDE, embedder.SIDE)))
            quarters.append(needed)
    probe = LogisticRegression(C=PROBE_C, max_iter=1000).fit(vectors, quarters)
    arrays = {"weights": probe.coef_, "intercepts": probe.intercept_}
    orientation.PROBE_FILE.write_bytes(
        save({name: np.ascontiguousarray(each, np.float32) for name, each in arrays.items()})
    )


def upright_images(data: Path) -> Iterator[Image]:
    """Photos, those of lying people above all, and a frame of each clip of a home."""
    people = vcoco_people(data / "vcoco", ("train", "val"))
    lying = {person.file for person in people if Label("lying") in person.labels}
    yield from map(read_photo, [*sorted(lying), *sorted(data.glob("photos/train/*"))[::10]])
    for clip in sorted(data.glob("homes/*.mp4")):
        with open_source(str(clip)) as source:
            yield next(itertools.islice(source, 20, None)).image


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
        for kind, texts in verifier.CAPTIONS.items()
    }
    verifier.CAPTIONS_FILE.write_bytes(save(captions))
    write_orientation_probe(labels.parents[1])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
