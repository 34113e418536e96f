"""Fits a picture into a frame of another shape, with grey bars."""

from dataclasses import dataclass

import numpy as np

from hoi_perception.arrays import Floats, Image
from hoi_perception.pictures.resizing import resized

BAR_LEVEL = 114
"""The grey that YOLO is trained with."""


@dataclass(frozen=True, slots=True)
class Letterbox:
    image: Image
    scale: float
    corner_px: tuple[int, int]

    def to_picture(self, xyxy: Floats) -> Floats:
        return ((xyxy - self.corner_px * 2) / self.scale).astype(np.float32)


def letterboxed(picture: Image, size: tuple[int, int]) -> Letterbox:
    picture_size = picture.shape[1::-1]
    scale = min(side / own for side, own in zip(size, picture_size, strict=True))
    width, height = (max(round(own * scale), 1) for own in picture_size)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    image = np.full((size[1], size[0], 3), BAR_LEVEL, dtype=np.uint8)
    image[top : top + height, left : left + width] = resized(picture, width, height)
    return Letterbox(image, scale, (left, top))
