"""Blanks the parts of the image that a camera must ignore."""

from dataclasses import replace

import cv2
import numpy as np

from hoi_perception.geometry.turns import Turn
from hoi_perception.records import Frame
from hoi_perception.settings import ViewSettings
from hoi_perception.stages.upright import known_quarters
from hoi_perception.util.errors import UserError

GREY = (114, 114, 114)


class PrivacyMask:
    """Pixels count in the first frame, so the polygons stay put when the resolution changes."""

    def __init__(self, settings: ViewSettings) -> None:
        self._settings = settings
        self._polygons = [np.array(polygon) for polygon in settings.ignore]
        self._is_in_fractions = all(polygon.max() <= 1 for polygon in self._polygons)

    def apply(self, frame: Frame) -> Frame:
        if not self._polygons:
            return frame
        turn = Turn(known_quarters(self._settings, frame) or 0, frame.size)
        if not self._is_in_fractions:
            self._check_overlap(turn.size)
            self._polygons = [polygon / turn.size for polygon in self._polygons]
            self._is_in_fractions = True
        image = frame.image.copy()
        depth_m = None if frame.depth_m is None else frame.depth_m.copy()
        for polygon in self._polygons:  # One at a time, or their overlaps would cancel out.
            corners = np.rint(turn.inverse.points(polygon.clip(-9, 9) * turn.size)).astype(np.int32)
            cv2.fillPoly(image, [corners], GREY)
            if depth_m is not None:
                cv2.fillPoly(depth_m, [corners], (np.nan,))
        return replace(frame, image=image, depth_m=depth_m)

    def _check_overlap(self, size: tuple[int, int]) -> None:
        for number, polygon in enumerate(self._polygons, 1):
            if (polygon.min(axis=0) >= size).any() or (polygon.max(axis=0) <= 1).any():
                raise UserError(
                    f"`ignore` polygon {number} lies outside the {size[0]}x{size[1]} image:"
                    " give all polygons in its pixels, or all in fractions"
                )
