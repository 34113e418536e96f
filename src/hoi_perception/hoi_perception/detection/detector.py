"""What a detector back end provides."""

from dataclasses import dataclass
from typing import Protocol

from hoi_perception.arrays import Floats, Image

WEAKEST_SCORE = 0.05
"""Held objects are often barely seen, so detectors report everything down to this score."""
USUAL_DETR_SCORE, USUAL_YOLO_SCORE = 0.5, 0.25
"""Where each is commonly cut off, as by the paper's recipe, which needs a detected object."""
CERTAIN_SCORE = 0.97
"""DETR gives coats, shadows and single limbs up to about this, so those need more proof."""


@dataclass(frozen=True, slots=True)
class Found:
    names: tuple[str, ...]
    scores: Floats
    xyxy: Floats


class Detector(Protocol):
    """Serves one thread at a time."""

    def detect(self, image: Image) -> Found: ...
