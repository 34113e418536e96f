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
FAR_PX = 30_000


class PrivacyMask:
    """Pixels count in the first frame, so the polygons stay put when the resolution changes."""

    def __init__(self, settings: ViewSettings) -> None:
        self._settings = settings
        self._polygons = [np.array(polygon) for polygon in settings.ignore]
        is_in_fractions = all(polygon.max() <= 1 for polygon in self._polygons)
        self._first_size = (1, 1) if is_in_fractions else None

    def apply(self, frame: Frame) -> Frame:
        if not self._polygons:
            return frame
        quarters = known_quarters(self._settings, frame)
        turn = Turn(quarters or 0, frame.size)
        if self._first_size is None:
            self._check_overlap(turn.size, may_turn=quarters is None)
            self._first_size = frame.size
        scale = np.divide(turn.size, Turn(turn.quarters, self._first_size).size)
        image = frame.image.copy()
        depth_m = None if frame.depth_m is None else frame.depth_m.copy()
        for polygon in self._polygons:  # One at a time, or their overlaps would cancel out.
            upright = (polygon * scale).clip(-FAR_PX, FAR_PX)
            corners = np.rint(turn.inverse.points(upright)).astype(np.int32)
            cv2.fillPoly(image, [corners], GREY)
            if depth_m is not None:
                cv2.fillPoly(depth_m, [corners], (np.nan,))
        return replace(frame, image=image, depth_m=depth_m)

    def _check_overlap(self, size: tuple[int, int], may_turn: bool) -> None:
        sizes = [size, size[::-1]] if may_turn else [size]
        for number, polygon in enumerate(self._polygons, 1):
            is_beyond = (polygon.min(axis=0) >= sizes).any(axis=1).all()
            if is_beyond or (polygon.max(axis=0) <= 1).any():
                raise UserError(
                    f"`ignore` polygon {number} lies outside the {size[0]}x{size[1]} image:"
                    " give all polygons in its pixels, or all in fractions"
                )
