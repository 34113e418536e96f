"""The network's inputs and outputs, and running an exported model on OpenVINO."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import VISIBLE, Landmark
from hoi_perception.networks.detr.graph import STRIDE
from hoi_perception.networks.pain.card import Card, model_file, parse_card
from hoi_perception.networks.runtime import compiled, needs_static_shapes, ov
from hoi_perception.records import Body
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError
from hoi_perception.util.images import network_input

MAX_ASPECT = 1333 / 800
STATIC_PEOPLE = 8
"""For a device that needs static shapes, people are padded to a multiple of this."""


def keypoints_of(people: Sequence[Body]) -> Floats:
    """(people with a pose, 33, 3): x and y in pixels, and 1 for a visible joint."""
    rows = [np.column_stack([body.landmarks_px, body.visibility >= VISIBLE]) for body in people]
    keypoints = np.array(rows, np.float32).reshape(-1, len(Landmark), 3)
    return np.asarray(keypoints[keypoints[..., 2].any(axis=1)])


def scaled_pixels(image: Image, short_side_px: int) -> Image:
    """(height, width, 3) RGB, in whole feature cells."""
    size = np.array(image.shape[1::-1])
    zoom = short_side_px * min(1 / size.min(), MAX_ASPECT / size.max())
    width, height = (np.maximum(np.rint(size * zoom / STRIDE), 1) * STRIDE).astype(int).tolist()
    return np.asarray(network_input(image, width, height)[0])


def cells_of(pixels: Image) -> Floats:
    """(rows, columns, 4): each feature cell's centre and size, in fractions of the image."""
    rows, columns = pixels.shape[0] // STRIDE, pixels.shape[1] // STRIDE
    y, x = np.mgrid[:rows, :columns] + 0.5
    one = np.ones_like(x)
    return np.asarray(np.stack([x, y, one, one], axis=-1) / ([columns, rows] * 2), np.float32)


def scaled_joints(keypoints: Floats, size: tuple[int, int]) -> Floats:
    """(P, J, 3) in fractions of the image, all 0 for a joint that is hidden or outside it.

    An empty scene gets one wholly hidden person, so that no tensor is empty.
    """
    if not len(keypoints):
        return np.zeros((1, *keypoints.shape[1:]), np.float32)
    joints = keypoints / np.array([*size, 1])
    is_shown = ((joints >= 0) & (joints <= 1)).all(axis=-1) & (joints[..., 2] > 0)
    return np.where(is_shown[..., None], joints, 0).astype(np.float32)


def network_inputs(image: Image, keypoints: Floats, short_side_px: int) -> list[Image | Floats]:
    """A batch of one: pixels, cells and joints."""
    pixels = scaled_pixels(image, short_side_px)
    joints = scaled_joints(keypoints, (image.shape[1], image.shape[0]))
    return [pixels[None], cells_of(pixels).reshape(1, -1, 4), joints[None]]


class Outputs(NamedTuple):
    """One image's N queries. Boxes are centre and size, in fractions of the image."""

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
    """A trained model on either runtime. Used by one thread at a time."""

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
        self._graph, self._device = graph, device
        self._key = f"{graph.resolve()} {graph.stat().st_mtime_ns}"
        self._requests: dict[tuple[int, ...], ov.InferRequest] = {}
        if not needs_static_shapes(device):
            self._requests[()] = compiled(
                self._key, graph, device, streams=1
            ).create_infer_request()

    def run(self, image: Image, keypoints: Floats) -> Outputs:
        inputs = network_inputs(image, keypoints, self.card.architecture.short_side)
        if needs_static_shapes(self._device):
            spare = -inputs[2].shape[1] % STATIC_PEOPLE  # Wholly hidden people change nothing.
            inputs[2] = np.asarray(np.pad(inputs[2], ((0, 0), (0, spare), (0, 0), (0, 0))))
        return Outputs(*(part[0] for part in self._request(inputs).infer(inputs).to_tuple()))

    def _request(self, inputs: list[Image | Floats]) -> ov.InferRequest:
        def build() -> ov.Model:
            model = ov.Core().read_model(self._graph)
            model.reshape({index: list(each.shape) for index, each in enumerate(inputs)})
            return model

        shape = (*inputs[0].shape, *inputs[2].shape) if needs_static_shapes(self._device) else ()
        if shape not in self._requests:
            network = compiled(f"{self._key} {shape}", build, self._device, streams=1)
            self._requests[shape] = network.create_infer_request()
        return self._requests[shape]
