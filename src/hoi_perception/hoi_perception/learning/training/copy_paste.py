"""Copy-paste augmentation: puts laptops, bottles and books beside people who do not use them.

Photos are taken of people doing things, so few show someone idle next to such an object.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.learning.training import degradation
from hoi_perception.learning.training.extraction import Example, ViewMaker
from hoi_perception.records import Body
from hoi_perception.sources.photos import read_photo
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.images import resized

LENGTHS = {"laptop": 1.1, "keyboard": 1.2, "bottle": 0.8, "cup": 0.35, "book": 0.7}
"""In shoulder widths."""
MIN_CUTOUT_SCORE = 0.95
MIN_CUTOUT_PX = 45
CLEARANCE = 0.3
TRIES = 40


@dataclass(frozen=True)
class Cutout:
    name: str
    file: Path
    xyxy: Floats


def find_cutouts(examples: Sequence[Example]) -> dict[str, list[Cutout]]:
    """Clearly detected objects with no hand on them."""
    cutouts: dict[str, list[Cutout]] = {name: [] for name in LENGTHS}
    for example in examples:
        hands = np.array([body.hands_px for body in example.bodies.people]).reshape(-1, 2)
        for detection in example.bodies.objects:
            is_clear = (
                detection.score >= MIN_CUTOUT_SCORE
                and boxes.sizes(detection.xyxy).max() >= MIN_CUTOUT_PX
            )
            if (
                detection.name in cutouts
                and is_clear
                and boxes.gaps(detection.xyxy[None], hands).all()
            ):
                cutouts[detection.name].append(
                    Cutout(detection.name, example.person.file, detection.xyxy)
                )
    return {name: found for name, found in cutouts.items() if found}


def beside(body: Body, cutouts: dict[str, list[Cutout]]) -> ViewMaker:
    """The person's photo with two objects pasted at table height, clear of face and hands."""

    def make_view(image: Image, xyxy: Floats, random: np.random.Generator) -> degradation.View:
        image = image.copy()
        for name in ("laptop", random.choice(sorted(cutouts))):
            if name in cutouts:
                _paste(image, cutouts[name][random.integers(len(cutouts[name]))], body, random)
        return degradation.room(image, xyxy, random) if random.random() < 0.5 else (image, xyxy)

    return make_view


def _paste(image: Image, cutout: Cutout, body: Body, random: np.random.Generator) -> None:
    unit_px = body.shoulder_width_px
    size = boxes.sizes(cutout.xyxy)
    size = np.maximum(size * LENGTHS[cutout.name] * unit_px / size.max(), 2).astype(int)
    nose = body.landmarks_px[0]
    keep_clear = np.vstack([body.hands_px, nose])
    for _ in range(TRIES):
        centre = nose + unit_px * np.array([random.uniform(-1.6, 1.6), random.uniform(1, 2.2)])
        corner = (centre - size / 2).astype(int)
        spot = np.concatenate([corner, corner + size])
        fits = (spot >= 0).all() and spot[2] <= image.shape[1] and spot[3] <= image.shape[0]
        if fits and boxes.gaps(spot[None], keep_clear).min() > CLEARANCE * unit_px:
            x0, y0, x1, y1 = cutout.xyxy.astype(int)
            cut = resized(read_photo(cutout.file)[y0:y1, x0:x1], *size.tolist())
            image[spot[1] : spot[3], spot[0] : spot[2]] = cut
            return
