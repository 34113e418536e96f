"""When to send a goal and when to cancel it: one at a time, and one for each episode."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from math import degrees
from typing import Literal, Protocol
from weakref import WeakSet

import numpy as np

from hoi_mapping.robot.goal import Goal
from hoi_mapping.robot.reachability import Disc
from hoi_mapping.robot.rules import RuleActivation
from hoi_perception.util.arrays import Floats

MOVED_M = 1.0
"""A person who is this far from where they were when the goal was sent has left."""

Outcome = Literal["reached", "rejected", "aborted", "cancelled"]


class Navigator(Protocol):
    def is_ready(self) -> bool: ...

    def send(self, goal: Goal, on_end: Callable[[Outcome, str], None]) -> None:
        """`on_end` is given the outcome and any detail, unless the goal is cancelled from here."""

    def cancel(self) -> None: ...


@dataclass(frozen=True, slots=True)
class ActiveGoal:
    activation: RuleActivation
    person_xy: Floats
    goal: Goal


class Approach:
    def __init__(self, navigator: Navigator, log: Callable[[int, str], None]) -> None:
        """`log` takes a logging level and a sentence."""
        self._navigator = navigator
        self._log = log
        self._served_activations: WeakSet[RuleActivation] = WeakSet()
        self._served_episodes: dict[tuple[int, str], float] = {}
        self.active: ActiveGoal | None = None
        self.blocked_reason: str | None = None
        """Why a goal that is due has not been sent."""
        self.failure: str | None = None
        """How the last goal failed, until another is sent."""

    def update(
        self,
        due: list[RuleActivation],
        time_s: float,
        keep_away: tuple[Disc, ...],
        choose: Callable[[RuleActivation], Goal | str],
    ) -> None:
        """`choose` gives a goal, or the reason why there is none."""
        if self.active and (reason := self._reason_to_cancel(self.active, due, keep_away)):
            self.cancel(reason)
        blocked_reason = None
        for activation in due:
            is_barred = any(disc.covers(activation.xy_map) for disc in keep_away)
            if self.active or is_barred or activation.met_s < time_s or self._is_served(activation):
                continue
            goal = choose(activation) if self._navigator.is_ready() else "no NavigateToPose server"
            if isinstance(goal, Goal):
                self._send(ActiveGoal(activation, activation.xy_map, goal))
            else:
                blocked_reason = blocked_reason or f"Cannot approach {activation.reason}: {goal}"
        if blocked_reason and blocked_reason != self.blocked_reason:
            self._log(logging.WARNING, blocked_reason)
        self.blocked_reason = blocked_reason

    def cancel(self, reason: str) -> None:
        self.blocked_reason = None
        if self.active:
            self._navigator.cancel()
            self._log(logging.INFO, f"Goal by {self.active.activation.reason} cancelled: {reason}")
            self.active = None

    def _is_served(self, activation: RuleActivation) -> bool:
        activity = activation.activity
        return activation in self._served_activations or (
            activity is not None
            and self._served_episodes.get((activation.person.id, activity.verb)) == activity.start_s
        )

    def _send(self, active: ActiveGoal) -> None:
        activation, goal = active.activation, active.goal
        self.active, self.failure = active, None
        self._served_activations.add(activation)
        if activation.activity:
            self._served_episodes[activation.person.id, activation.activity.verb] = (
                activation.activity.start_s
            )
        self._log(
            logging.INFO,
            f"Approach {activation.reason}: go to ({goal.x_m:.1f}, {goal.y_m:.1f}) "
            f"and face {degrees(goal.yaw_rad):.0f} degrees",
        )
        self._navigator.send(goal, self._end)

    def _end(self, outcome: Outcome, detail: str) -> None:
        if self.active:
            sentence = f"Goal by {self.active.activation.reason} {outcome}{detail and ': '}{detail}"
            self.failure = None if outcome == "reached" else sentence
            self._log(logging.WARNING if self.failure else logging.INFO, sentence)
            self.active = None

    @staticmethod
    def _reason_to_cancel(
        active: ActiveGoal, due: list[RuleActivation], keep_away: tuple[Disc, ...]
    ) -> str:
        places = np.array([active.activation.xy_map, active.goal.xy_map])
        if any(disc.covers(places).any() for disc in keep_away):
            return "a keep-away rule took over"
        if active.activation not in due or np.linalg.norm(places[0] - active.person_xy) > MOVED_M:
            return "the person left or stopped"
        return ""
