"""From people and rules to masks and goals, and what becomes of both when cameras go silent."""

import logging
from collections.abc import Callable, Iterator
from math import inf

from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.zones import Zones
from hoi_mapping.records import People
from hoi_mapping.robot.approach import Approach, Navigator
from hoi_mapping.robot.goal import Goal, choose_goal
from hoi_mapping.robot.mask_manager import MaskKeeper
from hoi_mapping.robot.reachability import Disc, Reach
from hoi_mapping.robot.rules import RuleWatch, Spell
from hoi_mapping.settings import RobotSettings
from hoi_perception.util.arrays import Floats

BYSTANDER_M = 0.5
"""The room that a goal leaves anyone else, beyond the robot's own clearance."""


class Controller:
    """`now_s` is a steady clock, so silence is noticed when stamps or /clock stand still too."""

    def __init__(
        self,
        settings: RobotSettings,
        zones: Zones,
        navigator: Navigator,
        tell: Callable[[int, str], None],
    ) -> None:
        """`tell` is given a logging level and a sentence for each thing that the robot is told."""
        self._settings = settings
        self._tell = tell
        self._watch = RuleWatch(settings.rules, zones)
        self._people = People(-inf, (), ())
        self._heard_s = -inf
        self._in_force: dict[Spell, str] = {}
        self.masks = MaskKeeper(settings)
        self.approach = Approach(navigator, tell)
        self.is_stale = True
        self._reach: Reach | None = None

    def set_floor(self, floor: Raster) -> None:
        self.masks.set_floor(floor)
        is_rotated = floor.grid != self.masks.grid
        self._reach = Reach(floor, self._settings.radius_m) if is_rotated else self.masks.reach

    def observe(self, people: People, now_s: float) -> None:
        # Fusion repeats its last instant for a while before it gives a camera up.
        if people.cameras and people.time_s != self._people.time_s:
            self._heard_s, self._people, self.is_stale = now_s, people, False
            self._watch.observe(people)

    def step(self, now_s: float, robot_xy: Floats | None) -> None:
        silent_s = now_s - self._heard_s
        was_stale, self.is_stale = self.is_stale, silent_s > self._settings.stale_s
        if self.is_stale and not was_stale:
            held = f"masks round people are kept for {self._settings.hold_s:g} s more"
            self._tell(logging.WARNING, f"Perception is stale: {held}")
        if silent_s > self._settings.stale_s + self._settings.hold_s:
            self._watch.forget()
        self._update_masks(robot_xy)
        if self.is_stale:
            self.approach.cancel("perception is stale")
        else:
            self.approach.update(
                self._watch.due("approach"),
                self._watch.time_s,
                self.masks.keep_away,
                lambda spell: self._choose_goal(spell, robot_xy),
            )

    def stop(self) -> None:
        """Leaves the robot with no goal of ours and with empty masks, which never expire."""
        self.approach.cancel("the node is stopping")
        self._watch.forget()
        self._update_masks(None)
        self.masks.set_quiet(None)

    def problems(self) -> Iterator[str]:
        if self.is_stale and self._people.cameras:
            yield "perception is stale, so the robot is told nothing new"
        if self._people.people and all(each.position_map is None for each in self._people.people):
            yield "people are seen but have no position, so no rule applies; place the cameras"
        yield from filter(None, (self.approach.obstacle, self.approach.failure))

    def _update_masks(self, robot_xy: Floats | None) -> None:
        keep_away, slow = self._watch.due("keep_away"), self._watch.due("slow_down")
        self.masks.update(keep_away, slow, robot_xy)
        in_force = {spell: f"Keep {spell.rule.radius_m:g} m away from" for spell in keep_away}
        in_force |= {spell: f"Slow to {spell.rule.speed_percent}% near" for spell in slow}
        for spell, order in self._in_force.items():
            if spell not in in_force:
                self._tell(logging.INFO, f"Lifted: {order.lower()} {spell.reason}")
        for spell, order in in_force.items():
            if spell not in self._in_force:
                x_m, y_m = spell.xy_map
                self._tell(logging.INFO, f"{order} {spell.reason} at ({x_m:.1f}, {y_m:.1f})")
        self._in_force = in_force

    def _choose_goal(self, spell: Spell, robot_xy: Floats | None) -> Goal | str:
        if self._reach is None:
            return "there is no map, so no floor is known to be free"
        bystanders = [
            Disc(float(other.position_map[0]), float(other.position_map[1]), BYSTANDER_M)
            for other in self._people.people
            if other.position_map is not None and other.id != spell.person.id
        ]
        goal = choose_goal(
            spell,
            self._reach,
            self._settings.clearance_m,
            [*self.masks.keep_away, *bystanders],
            robot_xy,
        )
        return goal or "no free floor that the robot can reach lies near them"
