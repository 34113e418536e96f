"""Turns an image, and coordinates in it, by quarter turns."""

from dataclasses import dataclass

import cv2
import numpy as np

from hoi_perception.util.arrays import Floats, Image

_CODES = (cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_COUNTERCLOCKWISE)
_CLOCKWISE = np.array([[0, 1], [-1, 0]], dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Turn:
    quarters: int
    """Clockwise, from 0 to 3."""
    size_before: tuple[int, int]

    @property
    def size(self) -> tuple[int, int]:
        return self.size_before[::-1] if self.quarters % 2 else self.size_before

    @property
    def inverse(self) -> "Turn":
        return Turn(-self.quarters % 4, self.size)

    def image(self, image: Image) -> Image:
        return np.asarray(cv2.rotate(image, _CODES[self.quarters - 1])) if self.quarters else image

    def vectors(self, vectors: Floats) -> Floats:
        """Turns x and y, and leaves any z."""
        turned = vectors.copy()
        turned[..., :2] = vectors[..., :2] @ np.linalg.matrix_power(_CLOCKWISE, self.quarters)
        return turned

    def points(self, points_px: Floats) -> Floats:
        before, after = np.array([self.size_before, self.size], dtype=np.float32) / 2
        return np.asarray(self.vectors(points_px - before) + after)

    def boxes(self, xyxy: Floats) -> Floats:
        if not self.quarters:
            return xyxy
        corners = self.points(xyxy.reshape(-1, 2, 2))
        return np.sort(corners, axis=1).reshape(xyxy.shape)
