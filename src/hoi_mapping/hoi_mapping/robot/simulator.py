"""A round robot that reads the masks as Nav2's filters do, for trying rules with no Nav2."""

from heapq import heappop, heappush
from math import hypot, inf

import numpy as np

from hoi_mapping.floor.grid import Raster
from hoi_mapping.robot.masks import LETHAL, NO_LIMIT
from hoi_mapping.robot.reachability import Reachability
from hoi_perception.util.arrays import Floats

COST_WEIGHT = 254 / 100 * 0.8 / 50
"""Of one unit of the keepout mask against free floor, as in Nav2's default planner."""
_STEPS = [(up, right, hypot(up, right)) for up in (-1, 0, 1) for right in (-1, 0, 1) if up or right]


def plan_path(
    reach: Reachability, keepout: Raster | None, start: Floats, goal: Floats
) -> Floats | None:
    """The cheapest way as (N, 2) points, found by A*; None when there is none."""
    grid = reach.floor.grid
    cost = np.where(reach.clearance_m >= reach.robot_radius_m, 1.0, inf)
    if keepout is not None:
        centres = grid.to_map(np.indices(grid.shape)[::-1].transpose(1, 2, 0) + 0.5)
        mask = _read(keepout, centres)
        cost = np.where(mask == LETHAL, inf, cost + COST_WEIGHT * np.maximum(mask, 0))
    rows, columns, is_on_grid = grid.locate(np.array([start, goal]))
    first, last = zip((rows + 1).tolist(), (columns + 1).tolist(), strict=True)
    costs = np.pad(cost, 1, constant_values=inf).tolist()
    if not is_on_grid.all() or inf in (costs[first[0]][first[1]], costs[last[0]][last[1]]):
        return None

    came_from, spent, queue = {first: first}, {first: 0.0}, [(0.0, first)]
    while queue and (cell := heappop(queue)[1]) != last:
        for up, right, length in _STEPS:
            row, column = beside = cell[0] + up, cell[1] + right
            total = spent[cell] + length * costs[row][column]
            if total < spent.get(beside, inf):
                spent[beside], came_from[beside] = total, cell
                heappush(queue, (total + hypot(last[0] - row, last[1] - column), beside))
    if last not in came_from:
        return None
    cells = [last]
    while cells[-1] != first:
        cells.append(came_from[cells[-1]])
    between = grid.to_map(np.array(cells)[-2:0:-1, ::-1] - 0.5)
    return np.vstack([start, between, goal])


def drive(path: Floats, distance_m: float) -> Floats:
    """What is left of a path after driving so far. It begins where the robot now is."""
    along_m = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
    here = [np.interp(distance_m, along_m, path[:, axis]) for axis in (0, 1)]
    return np.vstack([here, path[along_m > distance_m]])


def speed_share(speed: Raster | None, xy_map: Floats) -> float:
    cell = NO_LIMIT if speed is None else int(_read(speed, xy_map))
    return 1.0 if cell == NO_LIMIT else cell / 100


def _read(mask: Raster, xy_map: Floats) -> np.ndarray:
    rows, columns, is_on_grid = mask.grid.locate(xy_map)
    return np.where(is_on_grid, mask.cells[rows, columns], 0)
