"""The floor plan, laid out as the report's. With no map, it is the floor that the cameras cover."""

from collections.abc import Sequence
from dataclasses import asdict

import cv2
import numpy as np

from hoi_bringup.site import Site
from hoi_bringup.ui.feeds import Json
from hoi_mapping.floor.grid import UNKNOWN, Raster
from hoi_mapping.floor.sight import seen_floor, walls_of
from hoi_mapping.outputs.report.cameras import Camera
from hoi_mapping.outputs.report.floor_plan import Plan
from hoi_mapping.records import Coverage
from hoi_perception.util.arrays import Floats

_BLANK_MAP = np.array([[0.0, -2], [6, 3]])
"""The corners of what is shown before any camera is placed."""
_AROUND_M = 5


def floor_plan(
    site: Site, floor: Raster | None, coverage: Sequence[Coverage], around_map: Floats
) -> Json:
    """`coverage` is that of the fixed cameras. The plan also shows the floor near `around_map`."""
    walls = floor and walls_of(floor)
    seen = {c.camera: seen_floor(c.position_map, c.footprint_map, walls) for c in coverage}
    cameras = [
        Camera(name, 0, camera.pose.xyz[:2], seen.get(name))
        for name, camera in site.cameras.items()
        if camera.pose
    ]
    shown_map = np.vstack([around_map - _AROUND_M, around_map + _AROUND_M])
    if floor and len(cameras) < len(site.cameras):  # A camera may be placed anywhere on it.
        left, bottom, columns, rows = cv2.boundingRect((floor.cells != UNKNOWN).view(np.uint8))
        ends = np.array([(left, bottom), (left + columns, bottom + rows)], float)
        shown_map = floor.grid.to_map(ends)
    elif not (cameras or len(shown_map)):
        shown_map = _BLANK_MAP
    plan = Plan(floor, site.zones, shown_map, cameras)
    return {
        "width": plan.width,
        "height": plan.height,
        "per_m": float(plan.per_m),
        "origin": plan.origin.tolist(),
        "scale_m": plan.scale_m,
        "floor": plan.floor and asdict(plan.floor),
        "views": plan.views,
    }
