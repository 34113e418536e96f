"""How the robots of one site agree on which of them makes a visit."""

from enum import IntEnum
from typing import NamedTuple

from hoi_mapping.robot.rules import RuleActivation

OFFER_S = 0.5
"""How long a robot waits for a better offer."""
REPEAT_S = 1.0
SILENT_S = 3.5
"""A robot that has not repeated its claims for so long has gone."""


class State(IntEnum):
    """As `hoi_msgs/VisitClaim` numbers them."""

    OFFERED = 0
    UNDER_WAY = 1
    DONE = 2


class Claim(NamedTuple):
    person: int
    condition: str
    state: State
    distance_m: float


class OtherRobots:
    def __init__(self, own_name: str) -> None:
        self._own_name = own_name
        self._received: dict[str, tuple[float, tuple[Claim, ...]]] = {}

    def __bool__(self) -> bool:
        return bool(self._received)

    def observe(self, robot: str, claims: tuple[Claim, ...], now_s: float) -> None:
        if robot != self._own_name:
            self._received[robot] = now_s, claims

    def drop_silent(self, now_s: float) -> None:
        self._received = {
            robot: last for robot, last in self._received.items() if now_s - last[0] <= SILENT_S
        }

    def ahead_of(self, activation: RuleActivation, own: Claim | None) -> tuple[str, State] | None:
        """The robot with the best claim, if it beats ours: furthest on, then nearest."""
        ranks = [
            (-claim.state, claim.distance_m, robot)
            for robot, (_, claims) in self._received.items()
            for claim in claims
            if (claim.person, claim.condition) == (activation.person.id, activation.condition)
        ]
        if not ranks or (own and min(ranks) > (-own.state, own.distance_m, self._own_name)):
            return None
        state, _, robot = min(ranks)
        return robot, State(-state)
