"""The rotated square that BlazePose looks at."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from hoi_perception.util.arrays import Floats, Image

MARGIN = 1.25


@dataclass(frozen=True, slots=True)
class Region:
    centre_px: Floats
    side_px: float
    angle: float = 0.0

    @classmethod
    def around(cls, hips_px: Floats, above_head_px: Floats) -> "Region":
        """From the two alignment points that both BlazePose networks give."""
        right, down = (above_head_px - hips_px).tolist()
        side_px = 2 * MARGIN * math.hypot(right, down)
        return cls(hips_px, max(side_px, 1.0), math.atan2(right, -down))

    @property
    def rotation(self) -> Floats:
        """Turns row vectors from the region's axes to the picture's."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]], dtype=np.float32)

    def crop(self, image: Image, side: int, border: int, into: Image | None = None) -> Image:
        step = self.rotation * (self.side_px / side)
        to_picture = np.vstack([step, self.centre_px - step.sum(axis=0) * (side / 2)]).T
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(image, to_picture, (side, side), into, flags=flags, borderMode=border)
        )

    def to_picture(self, fractions: Floats) -> Floats:
        """(N, 2) points from fractions of the region to pixels of the picture."""
        return np.asarray((fractions - 0.5) @ (self.rotation * self.side_px) + self.centre_px)
