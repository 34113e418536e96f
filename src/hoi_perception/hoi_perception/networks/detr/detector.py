"""The default detector: DETR-R50 in INT8."""

import math
from pathlib import Path

import numpy as np

from hoi_perception.classes import CATEGORIES
from hoi_perception.geometry import boxes
from hoi_perception.networks import assets
from hoi_perception.networks.detr import graph
from hoi_perception.networks.interfaces import MIN_SCORE, RawDetections
from hoi_perception.networks.quantised import QuantisedNetwork
from hoi_perception.networks.runtime import needs_static_shapes, ov
from hoi_perception.records import ScoreThresholds
from hoi_perception.settings import DetectionSettings
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.images import network_input

NETWORK = QuantisedNetwork(Path(__file__).parent, assets.DETR, graph.build)

REGION_DIVISOR = 2
Shapes = tuple[tuple[int, ...], ...]

_CATEGORY_IDS = list(CATEGORIES)
_NAMES = list(CATEGORIES.values())


class DetrDetector:
    # DETR scores coats, shadows and single limbs as people up to about 0.97.
    thresholds = ScoreThresholds(confident_object=0.5, certain_person=0.97, new_person=0.8)

    def __init__(self, settings: DetectionSettings) -> None:
        self._input_pixels, self._device = settings.detector_pixels, settings.device
        self._requests: dict[Shapes, ov.InferRequest] = {}
        if not needs_static_shapes(self._device):
            self._request(())

    def detect(self, image: Image, is_region: bool = False) -> RawDetections:
        given = inputs(image, self._input_pixels // (REGION_DIVISOR if is_region else 1))
        shapes = tuple(each.shape for each in given) if needs_static_shapes(self._device) else ()
        # Always shared: OpenVINO corrupts memory if another request to this graph copies its input.
        outputs = self._request(shapes).infer(given, share_inputs=True)
        probabilities, fractions = outputs[0][0], outputs[1][0]
        scores = probabilities[:, _CATEGORY_IDS]
        queries, classes = np.nonzero(scores >= MIN_SCORE)
        size = image.shape[1], image.shape[0]
        xyxy = boxes.from_centres(fractions[queries]) * np.array(size * 2, dtype=np.float32)
        names = tuple(_NAMES[index] for index in classes)
        return RawDetections(names, scores[queries, classes], boxes.clipped(xyxy, size))

    def _request(self, shapes: Shapes) -> ov.InferRequest:
        if shapes not in self._requests:
            self._requests[shapes] = NETWORK.compiled(self._device, shapes).create_infer_request()
        return self._requests[shapes]


def inputs(image: Image, input_pixels: int) -> tuple[Image, Floats]:
    """The image scaled to whole feature cells of about that area, and their position code."""
    cells = input_pixels // graph.STRIDE**2
    aspect = image.shape[1] / image.shape[0]
    rows = min(max(round(math.sqrt(cells / aspect)), 4), cells // 4)
    columns = round(cells / rows)
    pixels = network_input(image, columns * graph.STRIDE, rows * graph.STRIDE)
    return pixels, graph.position_code(rows, columns)
