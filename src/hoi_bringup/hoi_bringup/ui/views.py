"""Between the floor and a camera's image as it is shown: upright, in fractions of its size."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from hoi_bringup.site import Camera
from hoi_bringup.ui.feeds import Json
from hoi_mapping.floor.zones import Corners, Zones
from hoi_perception.geometry.calibration.fit import on_floor
from hoi_perception.geometry.calibration.grids import floor_labels, floor_lines, visible_px
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.geometry.turns import Turn
from hoi_perception.records import Interactions
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

Polyline = list[list[float]]
_STEPS_AN_EDGE = 100


@dataclass(frozen=True)
class CameraView:
    turn: Turn
    intrinsics: Intrinsics | None
    pose: Transform | None

    @classmethod
    def of(cls, camera: Camera, result: Interactions, intrinsics: Intrinsics | None) -> Self:
        pose = camera.pose.transform() if camera.pose else None
        return cls(Turn(result.quarter_turns, result.image_size), intrinsics, pose)

    def to_source_px(self, fractions: ArrayLike) -> Floats:
        return self.turn.inverse.points(np.reshape(fractions, (-1, 2)) * self.turn.size)

    def to_floor(self, fractions: ArrayLike) -> Floats:
        if not (self.intrinsics and self.pose):
            raise UserError("place this camera first, or draw on the floor plan")
        xy_map = on_floor(self.to_source_px(fractions), self.intrinsics, self.pose)[:, :2]
        if not np.isfinite(xy_map).all():
            raise UserError("a corner is above the horizon, so it is not on the floor")
        return xy_map

    def ignored(self, camera: Camera) -> list[Polyline]:
        unit = 1 if are_fractions(camera) else self.turn.size
        return [np.divide(each, unit).round(4).tolist() for each in camera.perception.ignore]

    def floor(self, zones: Zones) -> Json | None:
        """The metre grid and the zones' outlines, or None if the camera is not placed."""
        if not (self.intrinsics and self.pose):
            return None
        lines: dict[str, list[Polyline]] = {"": [], "x": [], "y": []}
        for line_xy, axis in floor_lines(self.pose):
            lines[axis] += self._polylines(visible_px(line_xy, self.intrinsics, self.pose))
        outlines = {
            name: self._polylines(visible_px(_along_edges(corners), self.intrinsics, self.pose))
            for name, corners in zones.items()
        }
        labels = floor_labels(self.intrinsics, self.pose)
        return {
            "grid": lines[""],
            "x_axis": lines["x"],
            "y_axis": lines["y"],
            "labels": {text: self._fractions(pixel)[0] for text, pixel in labels},
            "zones": outlines,
        }

    def _polylines(self, pixels: Floats) -> list[Polyline]:
        """One for each stretch that is in view."""
        gaps = np.flatnonzero(np.isnan(pixels[:, 0]))
        parts = (p[~np.isnan(p[:, 0])] for p in np.split(pixels.astype(np.float32), gaps))
        return [self._fractions(cv2.approxPolyDP(p, 0.5, False)) for p in parts if len(p) > 1]

    def _fractions(self, pixels: np.ndarray) -> Polyline:
        upright = self.turn.points(pixels.reshape(-1, 2)) / self.turn.size
        return list(upright.round(4).tolist())


def are_fractions(camera: Camera) -> bool:
    """Whether its `ignore` polygons are in fractions, and not in pixels."""
    return all(np.max(polygon) <= 1 for polygon in camera.perception.ignore)


def _along_edges(corners: Corners) -> Floats:
    """Stops just short of the first corner, or `approxPolyDP` would drop the last edge."""
    ends = np.roll(corners, -1, axis=0)
    edges = np.linspace(corners, ends, _STEPS_AN_EDGE, endpoint=False, axis=1)
    return np.asarray(edges.reshape(-1, 2))
