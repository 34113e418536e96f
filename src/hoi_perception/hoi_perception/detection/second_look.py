"""Checks DETR by appearance: it takes a fallen person for a toy, and a coat for a person."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from hoi_perception.arrays import Floats
from hoi_perception.detection.appearance import SHARPNESS
from hoi_perception.detection.detector import Found
from hoi_perception.geometry import boxes

LOOK_ALIKES = ("person", "teddy bear", "dog", "cat")
SMALLEST_SHARE = 0.015
"""Of the picture's area. Smaller and narrower boxes are too many to look at twice."""
NARROWEST = 0.5
CAPTIONS_FILE = Path(__file__).with_name("second_look.safetensors")
CAPTIONS = {
    "person": ("a person lying on the floor", "a person"),
    "other": (
        *("a dog", "a cat", "a teddy bear", "a dog lying on the floor", "a toy on the floor"),
        *("an empty bed", "an empty chair", "furniture", "a pile of clothes", "a bag", "a floor"),
    ),
}


class SecondLook:
    def __init__(self) -> None:
        self._captions = load_file(CAPTIONS_FILE)

    def suspect(self, found: Found, people_xyxy: Floats, image_size: tuple[int, int]) -> int | None:
        """The one detection, away from the known people, that is most worth describing."""
        areas, (widths, heights) = boxes.areas(found.xyxy), boxes.sizes(found.xyxy).T
        covered = boxes.intersections(found.xyxy, people_xyxy).sum(axis=1)
        eligible = (
            np.isin(found.names, LOOK_ALIKES)
            & (areas >= SMALLEST_SHARE * image_size[0] * image_size[1])
            & (widths >= NARROWEST * heights)
            & (covered < 0.1 * areas)
        )
        return int((found.scores * areas * eligible).argmax()) if eligible.any() else None

    def likeness(self, appearance: Floats) -> float:
        """How much more this looks like a person than like what is mistaken for one, 0 to 1."""
        person, other = (np.exp(SHARPNESS * self._captions[k] @ appearance).sum() for k in CAPTIONS)
        return float(person / (person + other))
