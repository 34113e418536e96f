"""Masks for Nav2's stock keepout and speed filters, redrawn only when they change."""

import time
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from hoi_mapping.floor.grid import UNKNOWN, Cells, Grid, Raster, empty_floor
from hoi_mapping.floor.layers import cells_in, heat
from hoi_mapping.floor.zones import Zones
from hoi_mapping.robot.reachability import Disc, Reachability, lethal_discs
from hoi_mapping.robot.rules import RuleActivation
from hoi_mapping.settings.robot import RobotSettings, Rule
from hoi_mapping.store.reader import Period, Store
from hoi_mapping.store.schema import PRESENCE
from hoi_perception.util.arrays import Floats

LETHAL = 100
COSTLY = 99
"""The keepout filter makes this a cost of 251, the highest that planners will still cross."""
RIM = 90
RIM_M = 0.5
"""Nav2 does not inflate a keepout mask, so a slope around each disc keeps paths off its edge."""
NO_LIMIT = 0
STEP = 5
"""Costs are rounded to this, so that a little more history seldom means a new mask."""
FOLLOW_M = 0.2
"""A disc stays put until its person is this far off, because Nav2 logs each new mask."""


def keepout_mask(
    floor: Raster, discs: Iterable[Disc], lethal: Collection[Disc], quiet: Cells | None
) -> Raster:
    """The filter writes any value but -1 over an unknown cell, which lets planners through it.

    So the background is -1 rather than 0, and unknown floor gets no soft cost.
    """
    grid = floor.grid
    cells = np.full(grid.shape, UNKNOWN, dtype=np.int8) if quiet is None else quiet.copy()
    for disc in discs:
        outer_m = disc.radius_m + RIM_M
        window, distances_m = grid.window(disc.xy_map, outer_m)
        # A costly disc is steepest in the middle, so the cheapest way out is away from the person.
        cost = np.rint(np.interp(distances_m, (0, disc.radius_m, outer_m), (COSTLY, RIM, 0)))
        if disc in lethal:
            cost[distances_m <= disc.radius_m] = LETHAL
        cells[window] = np.maximum(cells[window], np.where(cost > 0, cost, UNKNOWN))
    cells[(floor.cells == UNKNOWN) & (cells != LETHAL)] = UNKNOWN
    return Raster(grid, cells)


def speed_mask(grid: Grid, limits: Iterable[tuple[Disc, int]]) -> Raster:
    """A cell is the limit itself, 1 to 99 percent, or 0 for none. The slowest one wins.

    A costmap clear makes the filter forget how to scale cells until it has read its info again.
    Cells that need no scaling give it the same number meanwhile, so it leaves the limit alone.
    """
    cells = np.full(grid.shape, NO_LIMIT, dtype=np.int8)
    for disc, percent in sorted(limits, key=lambda limit: -limit[1]):
        window, distances_m = grid.window(disc.xy_map, disc.radius_m)
        cells[window][distances_m <= disc.radius_m] = percent
    return Raster(grid, cells)


def quiet_cost(store: Store, rules: list[Rule], zones: Zones, grid: Grid) -> Cells:
    """A soft cost where people usually are. A cell counts once it has a rule's `for_s`."""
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


class MaskManager:
    """`keepout` and `speed` are replaced, never changed, so `is` tells whether one is new."""

    def __init__(self, settings: RobotSettings) -> None:
        self._settings = settings
        self._has_no_map = True
        self._discs: dict[RuleActivation, Disc] = {}
        self.keep_away: tuple[Disc, ...] = ()
        self.lethal: tuple[Disc, ...] = ()
        self.limits: list[tuple[Disc, int]] = []
        self.quiet: Cells | None = None
        self._lay_out(empty_floor(np.zeros((1, 2))))

    @property
    def grid(self) -> Grid:
        return self.reach.floor.grid

    def disc_of(self, activation: RuleActivation) -> Disc:
        return self._discs[activation]

    def set_floor(self, floor: Raster) -> None:
        self._has_no_map = False
        self._lay_out(floor)

    def set_quiet(self, cost: Cells | None) -> None:
        if cost is None or self.quiet is None or not np.array_equal(cost, self.quiet):
            self.quiet = cost
            self._draw_keepout()

    def update(
        self, keep_away: list[RuleActivation], slow: list[RuleActivation], robot_xy: Floats | None
    ) -> None:
        self._discs = {activation: self._disc(activation) for activation in keep_away + slow}
        if self._has_no_map and self._discs:
            self._grow_empty_floor(robot_xy)
        discs = tuple(self._discs[activation] for activation in keep_away)
        lethal = lethal_discs(discs, self.reach, robot_xy)
        if (discs, lethal) != (self.keep_away, self.lethal):
            self.keep_away, self.lethal = discs, lethal
            self._draw_keepout()
        limits = [(self._discs[activation], activation.rule.speed_percent) for activation in slow]
        if limits != self.limits:
            self.limits = limits
            self.speed = speed_mask(self.grid, limits)

    def _disc(self, activation: RuleActivation) -> Disc:
        disc = self._discs.get(activation)
        if disc and np.linalg.norm(disc.xy_map - activation.xy_map) < FOLLOW_M:
            return disc
        padding_m = self._settings.braking_m if activation.rule.do == "slow_down" else 0
        return Disc(
            float(activation.xy_map[0]),
            float(activation.xy_map[1]),
            activation.rule.radius_m + padding_m,
        )

    def _grow_empty_floor(self, robot_xy: Floats | None) -> None:
        points = np.array([disc.xy_map for disc in self._discs.values()])
        reach_m = max(disc.radius_m for disc in self._discs.values()) + 1
        needed = np.vstack([points - reach_m, points + reach_m])
        if robot_xy is not None:
            needed = np.vstack([needed, robot_xy])
        if not self.grid.locate(needed)[2].all():
            floor = empty_floor(needed)
            if floor.grid != self.grid:
                self._lay_out(floor)

    def _lay_out(self, floor: Raster) -> None:
        # Nav2 reads a map and a mask as if their yaw were 0, and the robot drives by its reading.
        floor = Raster(replace(floor.grid, yaw_rad=0.0), floor.cells)
        self.reach = Reachability(floor, self._settings.radius_m)
        self.quiet = None
        self.lethal = ()
        self._draw_keepout()
        self.speed = speed_mask(self.grid, self.limits)

    def _draw_keepout(self) -> None:
        self.keepout = keepout_mask(self.reach.floor, self.keep_away, self.lethal, self.quiet)
