"""The network's outputs, and running an exported model on OpenVINO."""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.networks.pain.card import Card, parse_card
from hoi_perception.networks.pain.files import model_file
from hoi_perception.networks.pain.inputs import network_inputs
from hoi_perception.networks.runtime import compiled, ov
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError


class Outputs(NamedTuple):
    """One picture's N queries. Boxes are centre and size, in fractions of the picture."""

    humans: Floats
    """(N,): the probability that the query holds a pair."""
    objects: Floats
    """(N, objects + absent)"""
    verbs: Floats
    """(N, verbs)"""
    human_boxes: Floats
    object_boxes: Floats


def in_pixels(fractions: Floats, size: tuple[int, int]) -> Floats:
    return boxes.clipped(boxes.from_centres(fractions) * np.array(size * 2), size)


class Runner(Protocol):
    """A trained model on either runtime. Serves one thread at a time."""

    card: Card

    def run(self, image: Image, keypoints: Floats) -> Outputs: ...


class ExportedPain:
    def __init__(self, path: Path | None, device: str) -> None:
        graph = model_file(path, exported=True)
        try:
            model = ov.Core().read_model(graph)
            self.card = parse_card(model.get_rt_info("card").astype(str), graph)
        except RuntimeError:
            raise UserError(f"{graph} is damaged or is not from `hoi pain export`") from None
        key = f"{graph.resolve()} {graph.stat().st_mtime_ns}"
        self._request = compiled(key, graph, device, streams=1).create_infer_request()

    def run(self, image: Image, keypoints: Floats) -> Outputs:
        inputs = network_inputs(image, keypoints, self.card.architecture.short_side)
        return Outputs(*(part[0] for part in self._request.infer(inputs).to_tuple()))
