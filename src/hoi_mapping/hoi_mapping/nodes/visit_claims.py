"""The topic on which the robots of one site share their claims to visits."""

import time
from math import inf

from hoi_msgs.msg import VisitClaim, VisitClaims
from rclpy.node import Node

from hoi_mapping.robot.claims import REPEAT_S, Claim, OtherRobots, State


class ClaimExchange:
    def __init__(self, node: Node, topic: str, others: OtherRobots) -> None:
        self._node, self._others = node, others
        self._publisher = node.create_publisher(VisitClaims, topic, 10)
        self._sent: tuple[Claim, ...] = ()
        self._sent_s = -inf
        node.create_subscription(VisitClaims, topic, self._on_claims, 10)

    def publish(self, claims: tuple[Claim, ...]) -> None:
        now_s = time.monotonic()
        if claims == self._sent and now_s - self._sent_s < REPEAT_S:
            return
        self._sent, self._sent_s = claims, now_s
        message = VisitClaims(robot=self._node.get_fully_qualified_name())
        message.header.stamp = self._node.get_clock().now().to_msg()
        message.claims = [VisitClaim(**claim._asdict()) for claim in claims]
        self._publisher.publish(message)

    def close(self) -> None:
        self._node.destroy_publisher(self._publisher)

    def _on_claims(self, message: VisitClaims) -> None:
        claims = tuple(
            Claim(each.person, each.condition, State(min(each.state, State.DONE)), each.distance_m)
            for each in message.claims
        )
        self._others.observe(message.robot, claims, time.monotonic())
