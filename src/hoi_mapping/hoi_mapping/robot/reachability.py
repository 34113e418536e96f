"""Where a round robot can drive, and which keep-away discs can be lethal without trapping it."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from hoi_mapping.floor.grid import FREE, OCCUPIED, Raster
from hoi_perception.util.arrays import Bools, Floats, Ints

ROBOT_SLACK_M = 0.4
"""How far a robot may seem to be from drivable floor: docked, or a little mislocalised."""
MIN_FLOOR_LEFT = 0.5
"""A robot that is cut off from more than half of its floor is trapped."""


class Disc(NamedTuple):
    x_m: float
    y_m: float
    radius_m: float

    @property
    def xy_map(self) -> Floats:
        return np.array(self[:2])

    def covers(self, xy_map: Floats, margin_m: float = 0.0) -> Bools:
        distances_m = np.linalg.norm(xy_map - self.xy_map, axis=-1)
        return np.asarray(distances_m <= self.radius_m + margin_m)


class Reachability:
    def __init__(self, floor: Raster, robot_radius_m: float) -> None:
        self.floor = floor
        self.robot_radius_m = robot_radius_m
        self.clearance_m = _distance_m(floor.cells == FREE, floor)
        """From each cell to the nearest one that is not known to be free."""
        # Nav2 drives through unknown space, but only known floor is a way out to count on.
        is_open = (floor.cells >= FREE) & (floor.cells < OCCUPIED)
        self._is_drivable = _distance_m(is_open, floor) >= robot_radius_m
        self._regions: dict[tuple[Disc, ...], tuple[Ints, Ints]] = {(): _label(self._is_drivable)}

    def area_cells(self, robot_xy: Floats, barred: tuple[Disc, ...] = ()) -> int:
        """How much floor the robot can get to without touching a barred disc."""
        labels, areas = self._labelled(barred)
        return int(areas[self._region_at(labels, robot_xy)])

    def can_reach(self, robot_xy: Floats, xy_map: Floats) -> Bools:
        """For (N, 2) points. True for all when the robot is off the plan's drivable floor."""
        labels, _ = self._regions[()]
        region = self._region_at(labels, robot_xy)
        rows, columns, _ = self.floor.grid.locate(xy_map)
        return np.asarray((labels[rows, columns] == region) | (region == 0))

    def borders(self, robot_xy: Floats, barred: tuple[Disc, ...], disc: Disc) -> bool:
        """Whether the robot can get as far as the edge of one of the barred discs."""
        labels, _ = self._labelled(barred)
        edge_m = disc.radius_m + self.robot_radius_m + 2 * self.floor.grid.resolution_m
        window, distances_m = self.floor.grid.window(disc.xy_map, edge_m)
        region = self._region_at(labels, robot_xy)
        return bool((labels[window][distances_m <= edge_m] == region).any())

    def _labelled(self, barred: tuple[Disc, ...]) -> tuple[Ints, Ints]:
        if barred not in self._regions:
            if len(self._regions) > 4:
                self._regions = {(): self._regions[()]}
            self._regions[barred] = _label(self._without(barred))
        return self._regions[barred]

    def _without(self, barred: Iterable[Disc]) -> Bools:
        is_drivable = self._is_drivable.copy()
        for disc in barred:
            reach_m = disc.radius_m + self.robot_radius_m
            window, distances_m = self.floor.grid.window(disc.xy_map, reach_m)
            is_drivable[window] &= distances_m > reach_m
        return is_drivable

    def _region_at(self, labels: Ints, robot_xy: Floats) -> int:
        """The region of the nearest drivable cell, or 0."""
        window, distances_m = self.floor.grid.window(robot_xy, ROBOT_SLACK_M)
        is_drivable = labels[window] > 0
        if not is_drivable.any():
            return 0
        return int(labels[window][is_drivable][distances_m[is_drivable].argmin()])


def _distance_m(is_clear: Bools, floor: Raster) -> Floats:
    """From each cell's centre to the edge of the nearest cell that is not clear, or the plan's."""
    padded = np.pad(is_clear.astype(np.uint8), 1)
    cells = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    return np.asarray((cells - 0.5) * floor.grid.resolution_m, dtype=np.float32)


def _label(is_drivable: Bools) -> tuple[Ints, Ints]:
    """A number for each connected region, and each one's count of cells. 0 is no region."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(
        is_drivable.view(np.uint8), connectivity=4
    )
    areas = stats[:, cv2.CC_STAT_AREA].astype(int)
    areas[0] = 0
    return labels.astype(np.int32, copy=False), areas


def lethal_discs(
    discs: tuple[Disc, ...], reach: Reachability, robot_xy: Floats | None
) -> tuple[Disc, ...]:
    """The discs that cannot trap the robot. Empty unless it is known to be on drivable floor."""
    if robot_xy is None or not discs:
        return ()
    floor_cells = reach.area_cells(robot_xy)
    if floor_cells == 0:
        return ()
    lethal = tuple(disc for disc in discs if not disc.covers(robot_xy, reach.robot_radius_m))
    while reach.area_cells(robot_xy, lethal) < MIN_FLOOR_LEFT * floor_cells:
        beyond = tuple(disc for disc in lethal if not reach.borders(robot_xy, lethal, disc))
        lethal = beyond if len(beyond) < len(lethal) else ()
    return lethal
