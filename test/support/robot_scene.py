"""A robot's controller with a fake Nav2, for the tests of its rules."""

from dataclasses import replace

import numpy as np

from fused_people import ZONES, person, room
from hoi_mapping.floor.grid import UNKNOWN
from hoi_mapping.records import People
from hoi_mapping.robot.controller import Controller
from hoi_mapping.robot.simulator import plan_path
from hoi_mapping.settings.robot import RobotSettings

KEEP_AWAY = {"do": "keep_away", "activity": "calling"}
SLOW_DOWN = {"do": "slow_down", "activity": "working"}
APPROACH = {"do": "approach", "activity": "working"}


def doing(number, xy, verb, episode="", active_s=0.0, start_s=0.0):
    who = person(number, xy, verb, start_s)
    return replace(who, interactions=(replace(who.interactions[0], id=episode, active_s=active_s),))


WORKER, CALLER = doing(1, (2, 3), "working"), doing(2, (5, 3), "calling")


class Scene:
    def __init__(self, *rules, floor=room(), robot=(9, 3), name="robot"):  # noqa: B008
        self.goals, self.cancels, self.told, self.name = [], 0, [], name
        self.waits_for, self.time_s, self.robot = "", 0.0, robot
        self.clock_error_s, self.cameras, self.session = 0.0, ("a", "b"), "first"
        self.controller = Controller(
            RobotSettings(rules=rules), ZONES, self, lambda _, text: self.told.append(text), name
        )
        self.masks = self.controller.masks
        if floor:
            self.controller.set_floor(floor)

    def reason_to_wait(self, may_interrupt):
        return "" if may_interrupt else self.waits_for

    def interrupt(self):
        return True

    def send(self, goal, on_end):
        self.goals.append(goal)
        self.end = on_end

    def cancel(self):
        self.cancels += 1

    def see(self, *present, for_s=0.5, is_blind=False):
        for _ in range(round(for_s * 2)):
            self.time_s += 0.5
            stamp_s, cameras = self.time_s + self.clock_error_s, () if is_blind else self.cameras
            seen = People(stamp_s, present, cameras, session=self.session)
            self.controller.observe(seen, self.time_s)
            self.controller.step(self.time_s, self.robot and np.array(self.robot, dtype=float))
        return self

    def path_to(self, xy):
        return plan_path(self.masks.reach, self.masks.keepout, np.array(self.robot), np.array(xy))

    def is_clear(self):
        return (self.masks.keepout.cells == UNKNOWN).all() and not self.masks.speed.cells.any()
