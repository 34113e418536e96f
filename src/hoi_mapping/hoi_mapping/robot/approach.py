"""When to send a goal and when to take it back: one at a time, and one for each episode."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from math import degrees
from typing import Literal, Protocol
from weakref import WeakSet

import numpy as np

from hoi_mapping.robot.goal import Goal
from hoi_mapping.robot.reachability import Disc
from hoi_mapping.robot.rules import Spell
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
class Visit:
    spell: Spell
    person_xy: Floats
    goal: Goal


class Approach:
    def __init__(self, navigator: Navigator, tell: Callable[[int, str], None]) -> None:
        """`tell` takes a logging level and a sentence."""
        self._navigator = navigator
        self._tell = tell
        self._served_spells: WeakSet[Spell] = WeakSet()
        self._served_episodes: dict[tuple[int, str], float] = {}
        self.visit: Visit | None = None
        self.obstacle: str | None = None
        """Why a goal that is due has not been sent."""
        self.failure: str | None = None
        """How the last goal failed, until another is sent."""

    def update(
        self,
        due: list[Spell],
        time_s: float,
        keep_away: tuple[Disc, ...],
        choose: Callable[[Spell], Goal | str],
    ) -> None:
        """`choose` gives a goal, or the reason why there is none."""
        if self.visit and (reason := self._reason_to_cancel(self.visit, due, keep_away)):
            self.cancel(reason)
        obstacle = None
        for spell in due:
            is_barred = any(disc.covers(spell.xy_map) for disc in keep_away)
            if self.visit or is_barred or spell.met_s < time_s or self._is_served(spell):
                continue
            goal = choose(spell) if self._navigator.is_ready() else "no NavigateToPose server"
            if isinstance(goal, Goal):
                self._send(Visit(spell, spell.xy_map, goal))
            else:
                obstacle = obstacle or f"Cannot approach {spell.reason}: {goal}"
        if obstacle and obstacle != self.obstacle:
            self._tell(logging.WARNING, obstacle)
        self.obstacle = obstacle

    def cancel(self, reason: str) -> None:
        self.obstacle = None
        if self.visit:
            self._navigator.cancel()
            self._tell(logging.INFO, f"Goal by {self.visit.spell.reason} cancelled: {reason}")
            self.visit = None

    def _is_served(self, spell: Spell) -> bool:
        activity = spell.activity
        return spell in self._served_spells or (
            activity is not None
            and self._served_episodes.get((spell.person.id, activity.verb)) == activity.start_s
        )

    def _send(self, visit: Visit) -> None:
        spell, goal = visit.spell, visit.goal
        self.visit, self.failure = visit, None
        self._served_spells.add(spell)
        if spell.activity:
            self._served_episodes[spell.person.id, spell.activity.verb] = spell.activity.start_s
        self._tell(
            logging.INFO,
            f"Approach {spell.reason}: go to ({goal.x_m:.1f}, {goal.y_m:.1f}) "
            f"and face {degrees(goal.yaw_rad):.0f} degrees",
        )
        self._navigator.send(goal, self._end)

    def _end(self, outcome: Outcome, detail: str) -> None:
        if self.visit:
            sentence = f"Goal by {self.visit.spell.reason} {outcome}{detail and ': '}{detail}"
            self.failure = None if outcome == "reached" else sentence
            self._tell(logging.WARNING if self.failure else logging.INFO, sentence)
            self.visit = None

    @staticmethod
    def _reason_to_cancel(visit: Visit, due: list[Spell], keep_away: tuple[Disc, ...]) -> str:
        places = np.array([visit.spell.xy_map, visit.goal.xy_map])
        if any(disc.covers(places).any() for disc in keep_away):
            return "a keep-away rule took over"
        if visit.spell not in due or np.linalg.norm(places[0] - visit.person_xy) > MOVED_M:
            return "the person left or stopped"
        return ""
