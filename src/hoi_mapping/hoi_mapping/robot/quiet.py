"""Quiet routes: a soft cost where the store says that people usually are."""

import time

import numpy as np

from hoi_mapping.floor.grid import UNKNOWN, Cells, Grid
from hoi_mapping.floor.layers import cells_in, heat
from hoi_mapping.floor.zones import Zones
from hoi_mapping.settings import Rule
from hoi_mapping.store.reader import Period, Store
from hoi_mapping.store.schema import PRESENCE

STEP = 5
"""Costs are rounded to this, so that a little more history seldom means a new mask."""


def quiet_cost(store: Store, rules: list[Rule], zones: Zones, grid: Grid) -> Cells:
    """A rule's `for_s` is the time that a cell must have seen before it counts."""
    cost = np.zeros(grid.shape, dtype=np.int8)
    for rule in rules:
        period = Period(since_s=time.time() - rule.history_days * 86400)
        layer = store.layer(rule.activity or rule.posture or PRESENCE, period)
        seconds = layer.seconds_by_cell()
        seconds *= seconds >= rule.for_s
        if rule.zone is not None:
            seconds *= cells_in(zones[rule.zone], layer.grid)
        steps = max(rule.cost // STEP, 1)
        rounded = np.rint(heat(seconds, layer.grid, grid) * steps) * (rule.cost / steps)
        np.maximum(cost, np.rint(rounded).astype(np.int8), out=cost)
    cost[cost == 0] = UNKNOWN
    return cost
