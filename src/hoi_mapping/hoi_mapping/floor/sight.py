"""The floor that a camera sees once walls are taken into account, and how much of a zone it is."""

import cv2
import numpy as np

from hoi_mapping.floor.grid import Grid, Raster
from hoi_mapping.floor.zones import Corners, Zones, contains
from hoi_perception.util.arrays import Bools, Floats

SIGHT_M = 0.1
MIN_WALL_M = 3.0
"""A smaller obstacle that stands free is furniture, and a camera sees over it."""
MOUNT_M = 0.4
"""Nothing this near blocks the view: it is the wall on which the camera hangs."""
MIN_SHARE, MIN_AREA_M2 = 0.1, 4.0
"""A zone is watched when either this share of it or this area is in view."""
_OCCUPIED_FROM = 65
"""Nav2's threshold. Cartographer publishes probabilities, with few cells at 0 or 100."""
_RAYS = 720
_SAMPLES_A_SIDE = 24


def walls_of(floor: Raster) -> Raster:
    """1 where a view is blocked. Walls are thickened, so that no ray slips between two cells."""
    occupied = cv2.dilate((floor.cells >= _OCCUPIED_FROM).view(np.uint8), np.ones((2, 2), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(occupied)
    extents = np.hypot(stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT])
    is_wall = extents * floor.grid.resolution_m >= MIN_WALL_M
    is_wall[0] = False
    return Raster(floor.grid, is_wall.view(np.int8)[np.asarray(labels, int)])


def seen_floor(camera_map: Floats, footprint_map: Floats, walls: Raster | None) -> Raster:
    """1 in the cells of the footprint to which the camera has a clear line."""
    camera_map = camera_map[:2]
    corners = footprint_map if len(footprint_map) else camera_map[None]
    low = np.floor(corners.min(axis=0) / SIGHT_M) * SIGHT_M
    columns, rows = (np.ceil((corners.max(axis=0) - low) / SIGHT_M) + 1).astype(int).tolist()
    grid = Grid(SIGHT_M, (round(float(low[0]), 3), round(float(low[1]), 3)), (rows, columns))
    centres_map = grid.to_map(np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))) + 0.5)
    cells = contains(corners.tolist(), centres_map).view(np.uint8)
    if walls is not None:
        reach_m = float(np.linalg.norm(corners - camera_map, axis=1).max()) + 2 * MOUNT_M
        cells &= _filled(grid, _ends_of_rays(camera_map, reach_m, walls))
    return Raster(grid, cells.view(np.int8))


def outlines_map(seen: Raster) -> list[Floats]:
    """Of each part of the floor that is seen, and of each hole in it."""
    contours, _ = cv2.findContours(
        seen.cells.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    return [seen.grid.to_map(cv2.approxPolyDP(each, 1.2, True)[:, 0] + 0.5) for each in contours]


def _ends_of_rays(camera_map: Floats, reach_m: float, walls: Raster) -> Floats:
    angles = np.linspace(0, 2 * np.pi, _RAYS, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    ranges_m = np.arange(MOUNT_M, reach_m, min(walls.grid.resolution_m, SIGHT_M))
    rows, columns, is_mapped = walls.grid.locate(
        camera_map + directions[:, None] * ranges_m[:, None]
    )
    is_blocked = is_mapped & (walls.cells[rows, columns] > 0)
    is_blocked[:, -1] = True
    return np.asarray(camera_map + directions * ranges_m[is_blocked.argmax(axis=1), None])


def _filled(grid: Grid, corners_map: Floats) -> np.ndarray:
    cells = np.zeros(grid.shape, np.uint8)
    sixteenths = np.rint((grid.to_cells(corners_map) - 0.5) * 16).astype(np.int32)
    cv2.fillPoly(cells, [sixteenths], (1,), shift=4)
    return cells


class ZoneSamples:
    """Points spread evenly over each zone, to measure how much of it is in view."""

    def __init__(self, zones: Zones) -> None:
        samples = [_spread_over(corners) for corners in zones.values()]
        self._points_map = np.vstack([np.empty((0, 2)), *samples])
        self._counts = np.array([len(points) for points in samples], int)
        self._zones = np.repeat(np.arange(len(samples)), self._counts)
        self._areas_m2 = np.array(
            [cv2.contourArea((np.array(each) - each[0]).astype("f")) for each in zones.values()]
        )

    def in_view(self, seen: Raster) -> Bools:
        """Which of the points `seen` holds."""
        low = np.array(seen.grid.origin_map)
        high = low + np.array(seen.grid.shape[::-1]) * seen.grid.resolution_m
        x, y = self._points_map.T
        is_seen = (x >= low[0]) & (x < high[0]) & (y >= low[1]) & (y < high[1])
        rows, columns, _ = seen.grid.locate(self._points_map[is_seen])
        is_seen[is_seen] = seen.cells[rows, columns] > 0
        return np.asarray(is_seen)

    def shares(self, views: list[Bools]) -> Floats:
        """Of each zone, the share that is in any of these views; 0 if that is only a sliver."""
        seen = self._zones[np.any(views, axis=0)] if views else self._zones[:0]
        shares = np.bincount(seen, minlength=len(self._counts)) / np.maximum(self._counts, 1)
        return np.asarray(
            shares * ((shares >= MIN_SHARE) | (shares * self._areas_m2 >= MIN_AREA_M2))
        )


def _spread_over(corners: Corners) -> Floats:
    low, high = np.min(corners, axis=0), np.max(corners, axis=0)
    # A large zone needs points a metre apart, or a whole camera's view could fall between them.
    counts = np.clip(np.ceil(high - low), _SAMPLES_A_SIDE, 10 * _SAMPLES_A_SIDE)
    steps = np.meshgrid(*((np.arange(count) + 0.5) / count for count in counts))
    points = low + np.stack(steps, axis=-1).reshape(-1, 2) * (high - low)
    return np.asarray(points[contains(corners, points)])
