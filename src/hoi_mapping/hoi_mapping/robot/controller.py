"""From people and rules to masks and goals, including when the cameras stop reporting."""

import logging
from collections.abc import Callable, Iterator
from math import inf

from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.zones import Zones
from hoi_mapping.records import People
from hoi_mapping.robot.approach import Approach, Navigator
from hoi_mapping.robot.claims import OtherRobots
from hoi_mapping.robot.goal import Goal, choose_goal
from hoi_mapping.robot.masks import MaskManager
from hoi_mapping.robot.reachability import Disc, Reachability
from hoi_mapping.robot.rules import RuleActivation, RuleMonitor
from hoi_mapping.settings.robot import Action, RobotSettings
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
        name: str = "robot",
    ) -> None:
        """`log` is given a logging level and a sentence for each thing that the robot is told."""
        self._settings = settings
        self._log = log
        self._monitor = RuleMonitor(settings, zones)
        self._people = People(-inf, (), ())
        self._received_s = -inf
        self._announced: dict[RuleActivation, tuple[str, bool]] = {}
        self.masks = MaskManager(settings)
        self.others = OtherRobots(name)
        self.approach = Approach(navigator, self.others, log)
        self.is_stale = True
        self.undelivered: dict[Action, str] = {}
        """Why Nav2 does not get the mask of `keep_away` or of `slow_down`."""
        self._reach: Reachability | None = None

    def set_floor(self, floor: Raster, explored: Raster | None = None) -> None:
        """`floor` is the map as Nav2 has it. Goals keep to `explored`, where that differs."""
        self.masks.set_floor(floor)
        explored = explored or floor
        is_shared = explored is floor and floor.grid == self.masks.grid
        self._reach = (
            self.masks.reach if is_shared else Reachability(explored, self._settings.radius_m)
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
                now_s,
                {each: self.masks.disc_of(each) for each in self._monitor.due("keep_away")},
                robot_xy,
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
        for activation in self._announced:
            if activation.unwatched_since_s is not None:
                yield f"the camera of {activation.reason} has stopped; their area is kept for now"
        yield from filter(None, (self.approach.blocked_reason, self.approach.failure))

    def _update_masks(self, robot_xy: Floats | None) -> None:
        keep_away, slow = self._monitor.due("keep_away"), self._monitor.due("slow_down")
        self.masks.update(keep_away, slow, robot_xy)
        orders = {each: f"keep {each.rule.radius_m:g} m away from" for each in keep_away}
        orders |= {each: f"slow to {each.rule.speed_percent}% near" for each in slow}
        self._announce(orders)

    def _announce(self, orders: dict[RuleActivation, str]) -> None:
        before, self._announced = self._announced, {}
        for activation, (order, was_delivered) in before.items():
            if was_delivered and activation not in orders:
                cause = "" if activation.unwatched_since_s is None else ", who is no longer watched"
                self._log(logging.INFO, f"Lifted: {order} {activation.reason}{cause}")
        for activation, order in orders.items():
            obstacle = self.undelivered.get(activation.rule.do)
            self._announced[activation] = order, not obstacle
            if before.get(activation) == self._announced[activation]:
                continue
            if obstacle:
                self._log(logging.WARNING, f"Cannot {order} {activation.reason}: {obstacle}")
            else:
                place = "({:.1f}, {:.1f})".format(*activation.xy_map)
                self._log(logging.INFO, f"{order.capitalize()} {activation.reason} at {place}")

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
        if goal:
            return goal
        outside = " and outside the keep-away areas" if self.masks.keep_away else ""
        return f"no free floor that the robot can reach lies near them{outside}"
