"""When to send a goal and when to withdraw it: one visit at a time, and one for each episode."""

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from math import degrees, inf
from typing import Literal, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from hoi_mapping.robot.claims import OFFER_S, Claim, OtherRobots, State
from hoi_mapping.robot.goal import Goal
from hoi_mapping.robot.reachability import Disc
from hoi_mapping.robot.rules import RuleActivation, episode_id
from hoi_perception.util.arrays import Floats

MOVED_M = 1.0
"""A person who is this far from where they were when the goal was sent has moved."""
RETRY_S = 5.0
"""Nav2 rejects goals until it is active."""

Outcome = Literal["reached", "rejected", "aborted", "cancelled", "interrupted"]
KeepAway = dict[RuleActivation, Disc]


class Navigator(Protocol):
    def reason_to_wait(self, may_interrupt: bool) -> str:
        """Empty if the robot is idle or, with `may_interrupt`, has only tasks that can be ended."""

    def interrupt(self) -> bool:
        """Cancels the tasks that a new goal would not simply replace. True once they have ended."""

    def send(self, goal: Goal, on_end: Callable[[Outcome, str], None]) -> None:
        """`on_end` is given the outcome and any detail, unless the goal is cancelled from here."""

    def cancel(self) -> None: ...


@dataclass(frozen=True, slots=True)
class ActiveGoal:
    activation: RuleActivation
    person_xy: Floats
    goal: Goal


@dataclass(slots=True)
class _Visit:
    may_interrupt: bool
    claim: Claim | None = None
    offered_s: float = inf
    retry_s: float = -inf
    logged_reason: str = ""
    """Kept here, so that each pause in the person's activity does not repeat the warning."""


class Approach:
    def __init__(
        self, navigator: Navigator, others: OtherRobots, log: Callable[[int, str], None]
    ) -> None:
        """`log` takes a logging level and a sentence."""
        self._navigator = navigator
        self._others = others
        self._log = log
        self._visits: WeakKeyDictionary[RuleActivation, _Visit] = WeakKeyDictionary()
        self._served_episodes: deque[tuple[int, str]] = deque(maxlen=1000)
        self._now_s = 0.0
        self.active: ActiveGoal | None = None
        self.blocked_reason: str | None = None
        """Why a goal that is due has not been sent."""
        self.failure: str | None = None
        """How the last goal failed, until another is sent."""

    @property
    def claims(self) -> tuple[Claim, ...]:
        return tuple(visit.claim for visit in self._visits.values() if visit.claim)

    def update(
        self,
        due: list[RuleActivation],
        now_s: float,
        keep_away: KeepAway,
        robot_xy: Floats | None,
        choose: Callable[[RuleActivation], Goal | str],
    ) -> None:
        """`now_s` is steady time. `choose` gives a goal, or the reason why there is none."""
        self._now_s = now_s
        self._others.drop_silent(now_s)
        if self.active and (reason := self._reason_to_cancel(self.active, due, keep_away)):
            self.cancel(reason)
        blocked_reason, offered = None, []
        for activation in filter(self._is_waiting, due):
            visit = self._visits[activation]
            goal = (
                _barred_reason(activation, keep_away)
                or self._navigator.reason_to_wait(visit.may_interrupt)
                or choose(activation)
            )
            if isinstance(goal, str):
                reason = f"Cannot approach {activation.reason}: {goal}"
                if reason != visit.logged_reason:
                    self._log(logging.WARNING, reason)
                blocked_reason, visit.logged_reason = blocked_reason or reason, reason
                continue
            visit.logged_reason = ""
            offered.append(activation)
            if self._wins(activation, robot_xy) and self._navigator.interrupt():
                self._send(ActiveGoal(activation, activation.xy_map, goal))
        self._withdraw_offers(but=[] if self.active else offered)
        self.blocked_reason = blocked_reason

    def cancel(self, reason: str) -> None:
        """The visit stays due, unless it has been given up."""
        self.blocked_reason = None
        self._withdraw_offers(but=[])
        if self.active:
            self._navigator.cancel()
            self._log(logging.INFO, f"Goal by {self.active.activation.reason} cancelled: {reason}")
            self._visits[self.active.activation].claim = None
            self.active = None

    def _is_waiting(self, activation: RuleActivation) -> bool:
        """Whether the person is still owed a visit, and this robot could take it up."""
        rule = activation.rule
        visit = self._visits.setdefault(activation, _Visit(rule.when_busy == "interrupt"))
        _, elsewhere = self._others.ahead_of(activation, None) or ("", None)
        if not activation.is_served and (
            elsewhere == State.DONE or _episode(activation) in self._served_episodes
        ):
            self._serve(activation)
        is_paused = activation.met_s < activation.seen_s and not rule.is_call
        return not (
            self.active
            or activation.is_served
            or is_paused
            or elsewhere == State.UNDER_WAY
            or self._now_s < visit.retry_s
        )

    def _wins(self, activation: RuleActivation, robot_xy: Floats | None) -> bool:
        visit = self._visits[activation]
        if visit.claim is None:
            offset = inf if robot_xy is None else np.linalg.norm(robot_xy - activation.xy_map)
            # In the message's precision, so that all robots compare the same numbers.
            distance_m = float(np.float32(offset))
            visit.claim = Claim(
                activation.person.id, activation.condition, State.OFFERED, distance_m
            )
            visit.offered_s = self._now_s
        has_waited = not self._others or self._now_s - visit.offered_s >= OFFER_S
        return has_waited and not self._others.ahead_of(activation, visit.claim)

    def _withdraw_offers(self, but: list[RuleActivation]) -> None:
        for activation, visit in self._visits.items():
            if visit.claim and visit.claim.state == State.OFFERED and activation not in but:
                visit.claim = None

    def _set_claim(self, activation: RuleActivation, state: State) -> None:
        visit = self._visits[activation]
        visit.claim = visit.claim and visit.claim._replace(state=state)

    def _serve(self, activation: RuleActivation) -> None:
        activation.is_served = True
        if episode := _episode(activation):
            self._served_episodes.append(episode)

    def _send(self, active: ActiveGoal) -> None:
        activation, goal = active.activation, active.goal
        self.active, self.failure = active, None
        self._set_claim(activation, State.UNDER_WAY)
        self._log(
            logging.INFO,
            f"Approach {activation.reason}: go to ({goal.x_m:.1f}, {goal.y_m:.1f}) "
            f"and face {degrees(goal.yaw_rad):.0f} degrees",
        )
        self._navigator.send(goal, self._end)

    def _end(self, outcome: Outcome, detail: str) -> None:
        if not self.active:
            return
        activation, self.active = self.active.activation, None
        visit = self._visits[activation]
        sentence = f"Goal by {activation.reason} {outcome}{detail and ': '}{detail}"
        self.failure = None if outcome in ("reached", "interrupted") else sentence
        self._log(logging.WARNING if self.failure else logging.INFO, sentence)
        if outcome in ("reached", "cancelled"):
            self._set_claim(activation, State.DONE)
        else:
            visit.claim = None  # Another robot may try.
        if outcome == "rejected":
            visit.retry_s = self._now_s + RETRY_S
        elif outcome == "interrupted":
            visit.may_interrupt = False  # Or two senders would take the robot from each other.
        else:
            self._serve(activation)

    def _reason_to_cancel(
        self, active: ActiveGoal, due: list[RuleActivation], keep_away: KeepAway
    ) -> str:
        activation, rule = active.activation, active.activation.rule
        if activation not in due:
            return "the person left or stopped"
        if reason := _barred_reason(activation, keep_away):
            return reason
        if any(disc.covers(active.goal.xy_map) for disc in keep_away.values()):
            return "a keep-away area covers the goal"
        if ahead := self._others.ahead_of(activation, self._visits[activation].claim):
            return f"{ahead[0]} makes this visit"
        if np.linalg.norm(activation.xy_map - active.person_xy) <= MOVED_M:
            return ""
        if rule.is_call or rule.has_event:
            return "the person moved"
        self._serve(activation)
        return "the person left their place"


def _episode(activation: RuleActivation) -> tuple[int, str] | None:
    activity = activation.activity
    return (activation.person.id, episode_id(activity)) if activity else None


def _barred_reason(activation: RuleActivation, keep_away: KeepAway) -> str:
    """A rule that keeps the robot from everyone only makes it stop further off."""
    if activation.unwatched_since_s is not None:
        return "their camera has stopped"
    for other, disc in keep_away.items():
        if not other.rule.is_about_everyone and disc.covers(activation.xy_map):
            return f"they are in the keep-away area of {other.reason}"
    return ""
