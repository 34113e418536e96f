"""Changes to an image that take its boxes and keypoints along."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.networks.pain.card import SKELETONS
from hoi_perception.pain.data.dataset import ABSENT, Triplets
from hoi_perception.util.arrays import Floats, Image

MIN_SCALE = 480 / 800
MIN_CROP = 0.6
MIN_SHARE_IN_CROP = 0.25
"""Of each of its boxes, for a triplet to stay."""
COLOUR_SPREAD = 0.2


@dataclass(frozen=True, slots=True)
class Scene:
    """What is known of an image, in its pixels."""

    size: tuple[int, int]
    triplets: Triplets
    keypoints: Floats

    def mirrored(self) -> "Scene":
        """A left hand becomes a right one."""
        width = self.size[0]
        human, target = (
            xyxy[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [width, 0, width, 0] for xyxy in self.boxes()
        )
        keypoints = self.keypoints[:, MIRRORED[self.keypoints.shape[1]]]
        triplets = replace(self.triplets, human_xyxy=human, object_xyxy=target)
        return Scene(self.size, triplets, keypoints * [-1, 1, 1] + [width, 0, 0])

    def cropped(self, left: int, top: int, size: tuple[int, int]) -> "Scene":
        moved = [xyxy - [left, top, left, top] for xyxy in self.boxes()]
        human, target = (boxes.clipped(xyxy, size) for xyxy in moved)
        human_stays, object_stays = (
            boxes.areas(part) > MIN_SHARE_IN_CROP * boxes.areas(whole)
            for part, whole in zip((human, target), moved, strict=True)
        )
        triplets = replace(self.triplets, human_xyxy=human, object_xyxy=target)
        stays = human_stays & (object_stays | (triplets.objects == ABSENT))
        return Scene(size, triplets[stays], self.keypoints - [left, top, 0])

    def boxes(self) -> tuple[Floats, Floats]:
        return self.triplets.human_xyxy, self.triplets.object_xyxy


def varied(image: Image, scene: Scene, random: np.random.Generator) -> tuple[Image, Scene, float]:
    """Half of the time each: a crop, and other brightness and contrast. Also a scale to use."""
    if random.random() < 0.5:
        width, height = np.ceil(random.uniform(MIN_CROP, 1, 2) * scene.size).astype(int)
        left, top = random.integers(np.subtract(scene.size, (width, height)) + 1)
        image = image[top : top + height, left : left + width]
        scene = scene.cropped(left, top, (width, height))
    if random.random() < 0.5:
        brightness, contrast = 1 + random.uniform(-COLOUR_SPREAD, COLOUR_SPREAD, 2)
        levels = brightness * ((np.arange(256) - 128) * contrast + 128)
        image = np.asarray(cv2.LUT(image, levels.clip(0, 255).astype(np.uint8)))
    return image, scene, random.uniform(MIN_SCALE, 1)


def _mirrored(joints: list[str]) -> list[int]:
    other = {"left": "right", "right": "left"}
    parts = (name.partition("_") for name in joints)
    return [joints.index(other.get(side, side) + bar + rest) for side, bar, rest in parts]


MIRRORED = {len(joints): _mirrored(joints) for joints in SKELETONS.values()}
"""By the number of joints: the joint whose place each one takes in a mirror."""
