"""Keeps the two masks current, and draws one again only when it would differ."""

from dataclasses import replace

import numpy as np

from hoi_mapping.floor.grid import Cells, Grid, Raster, plain_floor
from hoi_mapping.robot.masks import keepout_mask, speed_mask
from hoi_mapping.robot.reachability import Disc, Reach, lethal_discs
from hoi_mapping.robot.rules import Spell
from hoi_mapping.settings import RobotSettings
from hoi_perception.util.arrays import Floats

FOLLOW_M = 0.2
"""A disc stays put until its person is this far off, because Nav2 logs each new mask."""


class MaskKeeper:
    """`keepout` and `speed` are replaced, never changed, so `is` tells whether one is new."""

    def __init__(self, settings: RobotSettings) -> None:
        self._settings = settings
        self._is_plain = True
        self._discs: dict[Spell, Disc] = {}
        self.keep_away: tuple[Disc, ...] = ()
        self.lethal: tuple[Disc, ...] = ()
        self._limits: list[tuple[Disc, int]] = []
        self.quiet: Cells | None = None
        self._lay_out(plain_floor(np.zeros((1, 2))))

    @property
    def grid(self) -> Grid:
        return self.reach.floor.grid

    def set_floor(self, floor: Raster) -> None:
        self._is_plain = False
        self._lay_out(floor)

    def set_quiet(self, cost: Cells | None) -> None:
        if cost is None or self.quiet is None or not np.array_equal(cost, self.quiet):
            self.quiet = cost
            self._draw_keepout()

    def update(self, keep_away: list[Spell], slow: list[Spell], robot_xy: Floats | None) -> None:
        self._discs = {spell: self._disc(spell) for spell in keep_away + slow}
        if self._is_plain and self._discs:
            self._grow_plain_floor(robot_xy)
        discs = tuple(self._discs[spell] for spell in keep_away)
        lethal = lethal_discs(discs, self.reach, robot_xy)
        if (discs, lethal) != (self.keep_away, self.lethal):
            self.keep_away, self.lethal = discs, lethal
            self._draw_keepout()
        limits = [(self._discs[spell], spell.rule.speed_percent) for spell in slow]
        if limits != self._limits:
            self._limits = limits
            self.speed = speed_mask(self.grid, limits)

    def _disc(self, spell: Spell) -> Disc:
        disc = self._discs.get(spell)
        if disc and np.linalg.norm(disc.xy_map - spell.xy_map) < FOLLOW_M:
            return disc
        padding_m = self._settings.braking_m if spell.rule.do == "slow_down" else 0
        return Disc(float(spell.xy_map[0]), float(spell.xy_map[1]), spell.rule.radius_m + padding_m)

    def _grow_plain_floor(self, robot_xy: Floats | None) -> None:
        points = np.array([disc.xy_map for disc in self._discs.values()])
        reach_m = max(disc.radius_m for disc in self._discs.values()) + 1
        needed = np.vstack([points - reach_m, points + reach_m])
        if robot_xy is not None:
            needed = np.vstack([needed, robot_xy])
        if not self.grid.locate(needed)[2].all():
            floor = plain_floor(needed)
            if floor.grid != self.grid:
                self._lay_out(floor)

    def _lay_out(self, floor: Raster) -> None:
        # Nav2 reads a map and a mask as if their yaw were 0, and the robot drives by its reading.
        floor = Raster(replace(floor.grid, yaw_rad=0.0), floor.cells)
        self.reach = Reach(floor, self._settings.radius_m)
        self.quiet = None
        self.lethal = ()
        self._draw_keepout()
        self.speed = speed_mask(self.grid, self._limits)

    def _draw_keepout(self) -> None:
        self.keepout = keepout_mask(self.grid, self.keep_away, self.lethal, self.quiet)
