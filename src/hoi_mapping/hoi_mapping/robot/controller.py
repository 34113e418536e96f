"""From people and rules to masks and goals, including when the cameras stop reporting."""

import logging
from collections.abc import Callable, Iterator
from math import inf

from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.zones import Zones
from hoi_mapping.records import People
from hoi_mapping.robot.approach import Approach, Navigator
from hoi_mapping.robot.goal import Goal, choose_goal
from hoi_mapping.robot.masks import MaskManager
from hoi_mapping.robot.reachability import Disc, Reachability
from hoi_mapping.robot.rules import RuleActivation, RuleMonitor
from hoi_mapping.settings.robot import RobotSettings
from hoi_perception.util.arrays import Floats

BYSTANDER_M = 0.5
"""The room that a goal leaves anyone else, beyond the robot's own clearance."""


class Controller:
    """`now_s` is a steady clock, so a timeout is noticed when stamps or /clock stand still too."""

    def __init__(
        self,
        settings: RobotSettings,
        zones: Zones,
        navigator: Navigator,
        log: Callable[[int, str], None],
    ) -> None:
        """`log` is given a logging level and a sentence for each thing that the robot is told."""
        self._settings = settings
        self._log = log
        self._monitor = RuleMonitor(settings.rules, zones)
        self._people = People(-inf, (), ())
        self._received_s = -inf
        self._active_orders: dict[RuleActivation, str] = {}
        self.masks = MaskManager(settings)
        self.approach = Approach(navigator, log)
        self.is_stale = True
        self._reach: Reachability | None = None

    def set_floor(self, floor: Raster) -> None:
        self.masks.set_floor(floor)
        is_rotated = floor.grid != self.masks.grid
        self._reach = (
            Reachability(floor, self._settings.radius_m) if is_rotated else self.masks.reach
        )

    def observe(self, people: People, now_s: float) -> None:
        # Fusion repeats its last instant for a while before it gives a camera up.
        if people.cameras and people.time_s != self._people.time_s:
            self._received_s, self._people, self.is_stale = now_s, people, False
            self._monitor.observe(people)

    def step(self, now_s: float, robot_xy: Floats | None) -> None:
        idle_s = now_s - self._received_s
        was_stale, self.is_stale = self.is_stale, idle_s > self._settings.stale_s
        if self.is_stale and not was_stale:
            held = f"masks around people are kept for {self._settings.hold_s:g} s more"
            self._log(logging.WARNING, f"Perception is stale: {held}")
        if idle_s > self._settings.stale_s + self._settings.hold_s:
            self._monitor.forget()
        self._update_masks(robot_xy)
        if self.is_stale:
            self.approach.cancel("perception is stale")
        else:
            self.approach.update(
                self._monitor.due("approach"),
                self._monitor.time_s,
                self.masks.keep_away,
                lambda activation: self._choose_goal(activation, robot_xy),
            )

    def stop(self) -> None:
        """Leaves the robot with no goal of ours and with empty masks, which never expire."""
        self.approach.cancel("the node is stopping")
        self._monitor.forget()
        self._update_masks(None)
        self.masks.set_quiet(None)

    def problems(self) -> Iterator[str]:
        if self.is_stale and self._people.cameras:
            yield "perception is stale, so the robot is told nothing new"
        if self._people.people and all(each.position_map is None for each in self._people.people):
            yield "people are seen but have no position, so no rule applies; place the cameras"
        yield from filter(None, (self.approach.blocked_reason, self.approach.failure))

    def _update_masks(self, robot_xy: Floats | None) -> None:
        keep_away, slow = self._monitor.due("keep_away"), self._monitor.due("slow_down")
        self.masks.update(keep_away, slow, robot_xy)
        active_orders = {
            activation: f"Keep {activation.rule.radius_m:g} m away from" for activation in keep_away
        }
        active_orders |= {
            activation: f"Slow to {activation.rule.speed_percent}% near" for activation in slow
        }
        for activation, order in self._active_orders.items():
            if activation not in active_orders:
                self._log(logging.INFO, f"Lifted: {order.lower()} {activation.reason}")
        for activation, order in active_orders.items():
            if activation not in self._active_orders:
                x_m, y_m = activation.xy_map
                self._log(logging.INFO, f"{order} {activation.reason} at ({x_m:.1f}, {y_m:.1f})")
        self._active_orders = active_orders

    def _choose_goal(self, activation: RuleActivation, robot_xy: Floats | None) -> Goal | str:
        if self._reach is None:
            return "there is no map, so no floor is known to be free"
        bystanders = [
            Disc(float(other.position_map[0]), float(other.position_map[1]), BYSTANDER_M)
            for other in self._people.people
            if other.position_map is not None and other.id != activation.person.id
        ]
        goal = choose_goal(
            activation,
            self._reach,
            self._settings.clearance_m,
            [*self.masks.keep_away, *bystanders],
            robot_xy,
        )
        return goal or "no free floor that the robot can reach lies near them"
