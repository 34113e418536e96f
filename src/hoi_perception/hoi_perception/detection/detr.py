"""The default detector: DETR-R50 in INT8."""

import math

import numpy as np

from hoi_perception import assets, boxes
from hoi_perception.arrays import Floats, Image
from hoi_perception.coco import CATEGORIES
from hoi_perception.detection.detector import WEAKEST_SCORE, Found
from hoi_perception.networks import detr
from hoi_perception.networks.quantised import QuantisedNetwork
from hoi_perception.resizing import network_input

NETWORK = QuantisedNetwork("detr", assets.DETR, detr.build)
INPUT_CELLS = 300
"""Every picture is scaled to about this many feature cells: 640 x 480 pixels at 4:3."""

_CATEGORY_IDS = list(CATEGORIES)
_NAMES = list(CATEGORIES.values())


class DetrDetector:
    def __init__(self, device: str) -> None:
        self._request = NETWORK.compiled(device).create_infer_request()

    def detect(self, image: Image) -> Found:
        probabilities, fractions = (out[0] for out in self._request.infer(inputs(image)).to_tuple())
        scores = probabilities[:, _CATEGORY_IDS]
        queries, classes = np.nonzero(scores >= WEAKEST_SCORE)
        size = image.shape[1], image.shape[0]
        centre, half = fractions[queries, :2], fractions[queries, 2:] / 2
        xyxy = np.hstack([centre - half, centre + half]) * np.array(size * 2, dtype=np.float32)
        names = tuple(_NAMES[index] for index in classes)
        return Found(names, scores[queries, classes], boxes.clipped(xyxy, size))


def inputs(image: Image) -> tuple[Image, Floats]:
    aspect = image.shape[1] / image.shape[0]
    rows = min(max(round(math.sqrt(INPUT_CELLS / aspect)), 4), INPUT_CELLS // 4)
    columns = round(INPUT_CELLS / rows)
    pixels = network_input(image, columns * detr.STRIDE, rows * detr.STRIDE)
    return pixels, detr.position_code(rows, columns)
