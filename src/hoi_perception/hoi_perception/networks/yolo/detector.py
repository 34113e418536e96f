"""Ultralytics YOLO as the detector. Whatever its file's format, it runs on OpenVINO."""

from pathlib import Path

import cv2
import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.networks.interfaces import MIN_SCORE, RawDetections
from hoi_perception.networks.runtime import compiled
from hoi_perception.networks.yolo.files import read_yolo
from hoi_perception.records import ScoreThresholds
from hoi_perception.util.arrays import Floats, Image, Ints
from hoi_perception.util.errors import UserError
from hoi_perception.util.images import letterboxed

SAME_OBJECT_IOU = 0.6
MAX_FINAL_BOXES = 1000
"""An NMS-free head gives fewer rows than this, and an anchor-based head gives more."""


class YoloDetector:
    thresholds = ScoreThresholds(confident_object=0.25)

    def __init__(self, path: Path, device: str) -> None:
        yolo = read_yolo(path)
        self._names = yolo.names
        self._request = compiled(yolo.key, yolo.build, device).create_infer_request()
        _, height, width, _ = self._request.get_input_tensor().shape
        self._size = (width, height)
        try:
            self.detect(np.zeros((height, width, 3), dtype=np.uint8))
        except (LookupError, ValueError) as error:
            raise UserError(f"{path}: its output is not that of a YOLO object detector") from error

    def detect(self, image: Image, is_region: bool = False) -> RawDetections:
        view = letterboxed(image, self._size)
        outputs = self._request.infer(view.image[None], share_inputs=True, share_outputs=True)
        classes, scores, xyxy = decoded(outputs[0][0], len(self._names))
        xyxy = boxes.clipped(view.to_image(xyxy), (image.shape[1], image.shape[0]))
        return RawDetections(tuple(self._names[index] for index in classes), scores, xyxy)


def decoded(output: Floats, class_count: int) -> tuple[Ints, Floats, Floats]:
    """Classes, scores and boxes in the network's pixels, from any of the family's three heads."""
    rows, columns = output.shape
    if rows < columns:  # YOLOv5u to YOLO12: a column of box and scores for each place.
        return _distinct(output[:4], output[4 : 4 + class_count])
    if rows > MAX_FINAL_BOXES:  # The first YOLOv5: a row of box, objectness and scores.
        likely = output[output[:, 4] >= MIN_SCORE].T
        return _distinct(likely[:4], likely[5 : 5 + class_count] * likely[4])
    kept = output[output[:, 4] >= MIN_SCORE]  # YOLOv10, YOLO26: corners, score and class.
    return kept[:, 5].astype(np.intp), kept[:, 4], kept[:, :4]


def _distinct(centres_and_sizes: Floats, class_scores: Floats) -> tuple[Ints, Floats, Floats]:
    """Non-maximum suppression within each class, on (4, places) and (classes, places)."""
    likely = np.flatnonzero(class_scores.max(axis=0) >= MIN_SCORE)
    classes, places = np.nonzero(class_scores[:, likely] >= MIN_SCORE)
    scores = class_scores[classes, likely[places]]
    centres, sizes = np.hsplit(centres_and_sizes[:, likely[places]].T, 2)
    corners = centres - sizes / 2
    apart = corners + classes[:, None] * 1e4  # Boxes of different classes must not overlap.
    picked = cv2.dnn.NMSBoxes(
        np.hstack([apart, sizes]).tolist(), scores.tolist(), 0, SAME_OBJECT_IOU
    )
    kept = np.array(picked, dtype=np.intp)
    return classes[kept], scores[kept], np.hstack([corners, corners + sizes])[kept]
