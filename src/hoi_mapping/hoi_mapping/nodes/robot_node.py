"""Applies the site's robot rules through Nav2's costmap filters and NavigateToPose."""

import logging
import threading
import time
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from hoi_mapping.floor.grid import Cells, Grid
from hoi_mapping.nodes.costmap_filters import (
    KEEPOUT,
    SPEED,
    CostmapFilterPublisher,
    CostmapRefresher,
    correct_speed_limits,
)
from hoi_mapping.nodes.explored_floor import ExploredFloor
from hoi_mapping.nodes.messages.markers import MarkerPublisher
from hoi_mapping.nodes.nav2_navigator import Nav2Navigator
from hoi_mapping.nodes.topics import PEOPLE
from hoi_mapping.nodes.visit_claims import ClaimExchange
from hoi_mapping.outputs.markers import Shape, area_shapes, goal_shapes, robot_shapes
from hoi_mapping.robot.controller import Controller
from hoi_mapping.robot.masks import quiet_cost
from hoi_mapping.robot.rules import unknown_class_warnings
from hoi_mapping.settings.robot import NAMESPACE_PATTERN, Action, RobotSettings
from hoi_mapping.settings.space import FloorSettings
from hoi_mapping.store.reader import read_store
from hoi_perception.geometry.transforms import MissingTransformError
from hoi_perception.nodes.base.diagnostics import Problem
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.worker import run_in_thread
from hoi_perception.nodes.inputs.tf_listener import subscribe_to_tf
from hoi_perception.nodes.namespaces import outer_namespace
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

STEP_S = 0.05
DRAW_S = 0.25
WATCH_S = 0.5
RELEARN_S = 60.0


class RobotNodeSettings(FloorSettings, RobotSettings):
    store: Path = Field(default=Path("space.db"), description="Quiet routes are learned from it.")
    site_namespace: str = Field(
        default="",
        pattern=NAMESPACE_PATTERN,
        description="Where fusion publishes `people`, such as `/hoi`. By default, the node's own.",
    )

    @model_validator(mode="after")
    def _check_zones_of_rules(self) -> Self:
        self.check_zones(self.zones)
        return self


class RobotNode(ManagedNode[RobotNodeSettings]):
    kind, settings_type = "robot", RobotNodeSettings

    def advertise(self) -> None:
        self._markers = MarkerPublisher(self, "markers/goal")

    def configure(self) -> None:
        settings, frame_id = self.settings, self.settings.map_frame
        if not settings.rules:
            raise UserError("there are no robot rules; write some under `robot` in the site file")
        for warning in unknown_class_warnings(settings.rules):
            self.get_logger().warning(warning)
        self._nav2 = nav2 = settings.nav2_namespace or outer_namespace(self.get_namespace())
        self._site = settings.site_namespace or self.get_namespace().rstrip("/")
        self._navigator = Nav2Navigator(self, nav2, frame_id)
        self._refresher = CostmapRefresher(self, nav2)
        self._keepout = CostmapFilterPublisher(self, nav2, KEEPOUT, frame_id)
        self._speed = CostmapFilterPublisher(self, nav2, SPEED, frame_id)
        name = self.get_fully_qualified_name()
        self._controller = Controller(settings, settings.zones, self._navigator, self._log, name)
        self._claims = ClaimExchange(self, f"{self._site}/visit_claims", self._controller.others)
        # Closed from last to first: the last requests go out while the masks are acknowledged.
        for each in (self._navigator, self._claims, self._refresher, self._keepout, self._speed):
            self.until_cleanup.callback(each.close)
        self._floor = ExploredFloor(self, settings.map, f"{nav2}/map", self._controller.set_floor)

    def activate(self) -> None:
        rules = self.settings.rules
        self._transforms = subscribe_to_tf(self, near=self._nav2 or "/")
        self._robot_xy: Floats | None = None
        self._located_s = self._transform_s = -inf
        self._quiet: tuple[Grid, Cells] | None = None
        self._quiet_error: str | None = None
        self.subscribe(
            PEOPLE.under(self._site),
            lambda people, _: self._controller.observe(people, time.monotonic()),
        )
        self.every(STEP_S, self._step)
        self.every(WATCH_S, self._watch_filters)
        self._watch_filters()
        self.every(DRAW_S, lambda: self._markers.draw(self._shapes(), self.settings.map_frame))
        if percents := {rule.speed_percent for rule in rules if rule.do == "slow_down"}:
            publisher = correct_speed_limits(self, self._nav2, percents)
            self.until_deactivation.callback(self.destroy_publisher, publisher)
        if any(rule.do == "prefer_quiet" for rule in rules):
            run_in_thread(self, self._learn_quiet_routes)

    def deactivate(self) -> None:
        self._controller.stop()
        self._publish()
        self._markers.draw((), self.settings.map_frame)

    def problems(self) -> Iterator[Problem]:
        settings, approach = self.settings, self._controller.approach
        for text in self._controller.problems():
            yield Problem(text, is_logged=text in (approach.blocked_reason, approach.failure))
        if not self._keepout.is_starting:
            yield from map(Problem, dict.fromkeys(self._controller.undelivered.values()))
        if self._quiet_error:
            yield Problem(f"no quiet routes: {self._quiet_error}")
        if self._controller.masks.keep_away and self._robot_xy is None:
            yield Problem(
                f"TF does not place {settings.base_frame!r} in {settings.map_frame!r} now, "
                "so keep-away areas are costly but not closed"
            )
        if self._floor.is_guessed and any(rule.do == "approach" for rule in settings.rules):
            yield Problem(
                f"{self._nav2}/map shows unexplored space as free, so goals keep to floor that has "
                "walls on three sides; give the site a `map`, or set free_thresh: 0.196"
            )

    def metrics(self) -> dict[str, object]:
        masks, approach = self._controller.masks, self._controller.approach
        return {
            "keep-away areas": len(masks.keep_away),
            "closed areas": len(masks.lethal),
            "approaching": approach.active.activation.reason if approach.active else "nobody",
        }

    def _step(self) -> None:
        now_s, masks = time.monotonic(), self._controller.masks
        self._locate_robot(now_s)
        self._navigator.watch()
        if self._keepout.is_starting:
            return
        if (quiet := self._quiet) and quiet[0] == masks.grid:
            self._quiet = None
            masks.set_quiet(quiet[1])
        self._controller.step(now_s, self._robot_xy)
        self._publish()

    def _locate_robot(self, now_s: float) -> None:
        """At the latest transform, since the robot's clock may differ from ours."""
        frames = self.settings.map_frame, self.settings.base_frame
        try:
            transform_s = self._transforms.latest_time_s(*frames)
            if transform_s != self._transform_s or transform_s == inf:
                self._robot_xy = self._transforms.lookup(*frames, transform_s).translation[:2]
                self._located_s, self._transform_s = now_s, transform_s
        except MissingTransformError:
            pass
        if now_s - self._located_s > self.settings.stale_s:
            self._robot_xy = None

    def _watch_filters(self) -> None:
        filters: dict[Action, CostmapFilterPublisher] = {
            "keep_away": self._keepout,
            "prefer_quiet": self._keepout,
            "slow_down": self._speed,
        }
        self._keepout.watch()
        self._speed.watch()
        self._controller.undelivered = {
            rule.do: obstacle
            for rule in self.settings.rules
            if rule.do in filters and (obstacle := filters[rule.do].obstacle)
        }

    def _publish(self) -> None:
        self._refresher.update(self._keepout.publish(self._controller.masks.keepout))
        self._speed.publish(self._controller.masks.speed)
        self._claims.publish(self._controller.approach.claims)

    def _shapes(self) -> Iterator[Shape]:
        masks, active = self._controller.masks, self._controller.approach.active
        yield from area_shapes(masks.keep_away, masks.limits)
        yield from goal_shapes(active.goal if active else None)
        if self._robot_xy is not None:
            yield from robot_shapes(self._robot_xy, self.settings.radius_m)

    def _learn_quiet_routes(self, stopped: threading.Event) -> None:
        """On a thread, because a long history takes seconds to read."""
        settings, masks, learned_s = self.settings, self._controller.masks, -inf
        rules = [rule for rule in settings.rules if rule.do == "prefer_quiet"]
        while not stopped.wait(1.0):
            is_missing = masks.quiet is None and self._quiet is None
            if is_missing or time.monotonic() - learned_s > RELEARN_S:
                learned_s, grid = time.monotonic(), masks.grid
                try:
                    with read_store(settings.store) as store:
                        self._quiet = grid, quiet_cost(store, rules, settings.zones, grid)
                    self._quiet_error = None
                except UserError as error:
                    self._quiet_error = str(error)

    def _log(self, level: int, sentence: str) -> None:
        # rclpy insists on one severity for each line of code.
        if level >= logging.WARNING:
            self.get_logger().warning(sentence)
        else:
            self.get_logger().info(sentence)
