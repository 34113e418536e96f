"""The default detector: DETR-R50 in INT8."""

import math

import numpy as np

from hoi_perception.arrays import Floats, Image
from hoi_perception.coco import CATEGORIES
from hoi_perception.detection.detector import WEAKEST_SCORE, Found
from hoi_perception.geometry import boxes
from hoi_perception.networks import assets, detr
from hoi_perception.networks.quantised import QuantisedNetwork
from hoi_perception.pictures.resizing import network_input

NETWORK = QuantisedNetwork("detr", assets.DETR, detr.build)

_CATEGORY_IDS = list(CATEGORIES)
_NAMES = list(CATEGORIES.values())


class DetrDetector:
    def __init__(self, device: str, input_pixels: int) -> None:
        self._input_pixels = input_pixels
        self._request = NETWORK.compiled(device).create_infer_request()

    def detect(self, image: Image) -> Found:
        outputs = self._request.infer(inputs(image, self._input_pixels), share_inputs=True)
        probabilities, fractions = outputs[0][0], outputs[1][0]
        scores = probabilities[:, _CATEGORY_IDS]
        queries, classes = np.nonzero(scores >= WEAKEST_SCORE)
        size = image.shape[1], image.shape[0]
        xyxy = boxes.from_centres(fractions[queries]) * np.array(size * 2, dtype=np.float32)
        names = tuple(_NAMES[index] for index in classes)
        return Found(names, scores[queries, classes], boxes.clipped(xyxy, size))


def inputs(image: Image, input_pixels: int) -> tuple[Image, Floats]:
    """The picture scaled to whole feature cells of about that area, and their position code."""
    cells = input_pixels // detr.STRIDE**2
    aspect = image.shape[1] / image.shape[0]
    rows = min(max(round(math.sqrt(cells / aspect)), 4), cells // 4)
    columns = round(cells / rows)
    pixels = network_input(image, columns * detr.STRIDE, rows * detr.STRIDE)
    return pixels, detr.position_code(rows, columns)
