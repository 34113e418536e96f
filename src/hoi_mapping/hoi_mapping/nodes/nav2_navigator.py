"""Sends goals to Nav2's NavigateToPose, and finds out how each one ends."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import cos, sin
from uuid import uuid4

from action_msgs.msg import GoalStatus
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.node import Node
from rclpy.task import Future
from unique_identifier_msgs.msg import UUID

from hoi_mapping.nodes.messages.conversions import MAP_FRAME
from hoi_mapping.robot.approach import Outcome
from hoi_mapping.robot.goal import Goal

ANSWER_WITHIN_S = 10.0
_OUTCOMES: dict[int, Outcome] = {
    GoalStatus.STATUS_SUCCEEDED: "reached",
    GoalStatus.STATUS_CANCELED: "cancelled",
}


@dataclass(eq=False)
class _Sent:
    id: UUID
    on_end: Callable[[Outcome, str], None]
    answer_by_s: float | None


class Nav2Navigator:
    def __init__(self, node: Node, action: str) -> None:
        self._client = ActionClient(node, NavigateToPose, action)
        self._sent: _Sent | None = None

    def is_ready(self) -> bool:
        return bool(self._client.server_is_ready())

    def send(self, goal: Goal, on_end: Callable[[Outcome, str], None]) -> None:
        request = NavigateToPose.Goal()
        request.pose.header.frame_id = MAP_FRAME  # With a zero stamp: the latest transform.
        position, turn = request.pose.pose.position, request.pose.pose.orientation
        position.x, position.y = goal.x_m, goal.y_m
        turn.z, turn.w = sin(goal.yaw_rad / 2), cos(goal.yaw_rad / 2)
        sent = _Sent(UUID(uuid=list(uuid4().bytes)), on_end, time.monotonic() + ANSWER_WITHIN_S)
        self._sent = sent
        answer = self._client.send_goal_async(request, goal_uuid=sent.id)
        answer.add_done_callback(partial(self._on_answer, sent))

    def cancel(self) -> None:
        """By id, so that it goes out even when the process ends before the server has answered."""
        if self._sent:
            ClientGoalHandle(self._client, self._sent.id, None).cancel_goal_async()
            self._sent = None

    def watch(self) -> None:
        """Ends a goal whose server will never say how it went."""
        if sent := self._sent:
            is_ignored = sent.answer_by_s is not None and time.monotonic() > sent.answer_by_s
            if is_ignored or not self.is_ready():
                self.cancel()
                sent.on_end("aborted", "the NavigateToPose server has gone or does not answer")

    def close(self) -> None:
        self._client.destroy()

    def _on_answer(self, sent: _Sent, answer: Future) -> None:
        handle, sent.answer_by_s = answer.result(), None
        if not handle.accepted:
            self._end(sent, "rejected", "is Nav2 active?")
        elif sent is self._sent:
            handle.get_result_async().add_done_callback(partial(self._on_result, sent))
        else:
            handle.cancel_goal_async()  # The first cancellation may have overtaken the goal.

    def _on_result(self, sent: _Sent, future: Future) -> None:
        status, result = future.result().status, future.result().result
        detail = (
            f"error {result.error_code} {result.error_msg}".strip() if result.error_code else ""
        )
        self._end(sent, _OUTCOMES.get(status, "aborted"), detail)

    def _end(self, sent: _Sent, outcome: Outcome, detail: str) -> None:
        if sent is self._sent:
            self._sent = None
            sent.on_end(outcome, detail)
