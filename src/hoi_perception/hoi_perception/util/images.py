"""Resizing and letterboxing images for a network."""

from dataclasses import dataclass

import cv2
import numpy as np

from hoi_perception.util.arrays import Floats, Image

BAR_LEVEL = 114
"""The grey that YOLO is trained with."""


def resized(image: Image, width: int, height: int) -> Image:
    # Halving bilinearly averages 2 x 2 pixels, and is far quicker than INTER_AREA at odd ratios.
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = np.asarray(cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2)))
    enlarging = image.shape[0] * image.shape[1] < width * height
    method = cv2.INTER_CUBIC if enlarging else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (width, height), interpolation=method))


def network_input(image: Image, width: int, height: int) -> Image:
    """(1, height, width, 3) in RGB order."""
    return np.asarray(cv2.cvtColor(resized(image, width, height), cv2.COLOR_BGR2RGB)[None])


@dataclass(frozen=True, slots=True)
class Letterbox:
    image: Image
    scale: float
    corner_px: tuple[int, int]

    def to_image(self, xyxy: Floats) -> Floats:
        return ((xyxy - self.corner_px * 2) / self.scale).astype(np.float32)


def letterboxed(image: Image, size: tuple[int, int]) -> Letterbox:
    image_size = image.shape[1::-1]
    scale = min(side / own for side, own in zip(size, image_size, strict=True))
    width, height = (max(round(own * scale), 1) for own in image_size)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    boxed = np.full((size[1], size[0], 3), BAR_LEVEL, dtype=np.uint8)
    boxed[top : top + height, left : left + width] = resized(image, width, height)
    return Letterbox(boxed, scale, (left, top))
