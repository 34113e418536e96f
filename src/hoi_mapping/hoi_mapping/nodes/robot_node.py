"""Applies the site's robot rules through Nav2's costmap filters and NavigateToPose."""

import logging
import time
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from hoi_mapping.nodes.costmap_filters import KEEPOUT, SPEED, CostmapFilterPublisher
from hoi_mapping.nodes.messages.conversions import MAP_FRAME
from hoi_mapping.nodes.messages.markers import REDRAW_S, MarkerPublisher
from hoi_mapping.nodes.messages.rasters import follow_floor
from hoi_mapping.nodes.nav2_navigator import Nav2Navigator
from hoi_mapping.nodes.topics import PEOPLE
from hoi_mapping.outputs.markers import goal_shapes
from hoi_mapping.robot.controller import Controller
from hoi_mapping.robot.masks import quiet_cost
from hoi_mapping.robot.rules import unknown_class_warnings
from hoi_mapping.settings.robot import RobotSettings
from hoi_mapping.settings.space import FloorSettings
from hoi_mapping.store.reader import read_store
from hoi_perception.geometry.transforms import MissingTransformError
from hoi_perception.nodes.base.diagnostics import Problem
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.inputs.tf_listener import subscribe_to_tf
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

STEP_S = 0.05
POSE_LASTS_S = 1.0
RELEARN_S = 60.0


class RobotNodeSettings(FloorSettings, RobotSettings):
    store: Path = Field(default=Path("space.db"), description="Quiet routes are learned from it.")

    @model_validator(mode="after")
    def _check_zones_of_rules(self) -> Self:
        self.check_zones(self.zones)
        return self


class RobotNode(ManagedNode[RobotNodeSettings]):
    kind, settings_type = "robot", RobotNodeSettings

    def advertise(self) -> None:
        self._goal_markers = MarkerPublisher(self, "markers/goal")

    def configure(self) -> None:
        settings, nav2 = self.settings, self.settings.nav2_namespace
        if not settings.rules:
            raise UserError("there are no robot rules; write some under `robot` in the site file")
        for warning in unknown_class_warnings(settings.rules):
            self.get_logger().warning(warning)
        self._navigator = Nav2Navigator(self, f"{nav2}/navigate_to_pose")
        self._keepout, self._speed = (
            CostmapFilterPublisher(self, nav2, kind) for kind in (KEEPOUT, SPEED)
        )
        for each in (self._navigator, self._keepout, self._speed):
            self.until_cleanup.callback(each.close)
        self._controller = Controller(settings, settings.zones, self._navigator, self._log)
        follow_floor(self, settings.map, f"{nav2}/map", self._controller.set_floor)

    def activate(self) -> None:
        self._transforms = subscribe_to_tf(self)
        self._robot_xy: Floats | None = None
        self._located_s = self._learned_s = -inf
        self._quiet_error: str | None = None
        self.subscribe(PEOPLE, lambda people, _: self._controller.observe(people, time.monotonic()))
        self.every(STEP_S, self._step)
        self.every(REDRAW_S, self._draw_goal)
        self.every(1.0, self._learn_quiet_routes)

    def deactivate(self) -> None:
        self._controller.stop()
        self._publish_masks()
        self._draw_goal()

    def problems(self) -> Iterator[Problem]:
        yield from map(Problem, self._controller.problems())
        if self._quiet_error:
            yield Problem(f"no quiet routes: {self._quiet_error}")
        if self._controller.masks.keep_away and self._robot_xy is None:
            yield Problem(
                f"TF does not place {self.settings.base_frame!r} in {MAP_FRAME!r} now, "
                "so keep-away areas are costly but not closed"
            )

    def metrics(self) -> dict[str, object]:
        masks, approach = self._controller.masks, self._controller.approach
        return {
            "keep-away areas": len(masks.keep_away),
            "closed areas": len(masks.lethal),
            "approaching": approach.active.activation.reason if approach.active else "nobody",
        }

    def _step(self) -> None:
        now_s, active = time.monotonic(), self._controller.approach.active
        self._locate_robot(now_s)
        self._navigator.watch()
        self._controller.step(now_s, self._robot_xy)
        self._publish_masks()
        if self._controller.approach.active is not active:
            self._draw_goal()

    def _locate_robot(self, now_s: float) -> None:
        try:
            pose = self._transforms.lookup(MAP_FRAME, self.settings.base_frame, self.now_s)
            self._robot_xy, self._located_s = pose.translation[:2], now_s
        except MissingTransformError:
            if now_s - self._located_s > POSE_LASTS_S:
                self._robot_xy = None

    def _publish_masks(self) -> None:
        self._keepout.publish(self._controller.masks.keepout)
        self._speed.publish(self._controller.masks.speed)

    def _draw_goal(self) -> None:
        active = self._controller.approach.active
        self._goal_markers.draw(goal_shapes(active.goal if active else None))

    def _learn_quiet_routes(self) -> None:
        masks, now_s = self._controller.masks, time.monotonic()
        rules = [rule for rule in self.settings.rules if rule.do == "prefer_quiet"]
        if rules and (masks.quiet is None or now_s - self._learned_s > RELEARN_S):
            self._learned_s, self._quiet_error = now_s, None
            try:
                with read_store(self.settings.store) as store:
                    masks.set_quiet(quiet_cost(store, rules, self.settings.zones, masks.grid))
            except UserError as error:
                self._quiet_error = str(error)

    def _log(self, level: int, sentence: str) -> None:
        # rclpy insists on one severity for each line of code.
        if level >= logging.WARNING:
            self.get_logger().warning(sentence)
        else:
            self.get_logger().info(sentence)
