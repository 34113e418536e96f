"""Sends goals to Nav2's NavigateToPose when the robot is free, and finds out how each one ends."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from math import cos, sin

from action_msgs.msg import GoalStatus
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.node import Node
from rclpy.task import Future
from unique_identifier_msgs.msg import UUID

from hoi_mapping.nodes.nav2_tasks import DOCKING, MOTIONS, ROUTES, TO_POSE, Nav2Tasks, goal_id
from hoi_mapping.robot.approach import Outcome
from hoi_mapping.robot.goal import Goal

ANSWER_WITHIN_S = 10.0
IDLE_S = 2.0
"""A patrol that sends one goal after another is busy between them too."""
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
    def __init__(self, node: Node, namespace: str, frame_id: str) -> None:
        self._logger = node.get_logger()
        self._client = ActionClient(node, NavigateToPose, f"{namespace}/{TO_POSE}")
        self._tasks = Nav2Tasks(node, namespace)
        self._frame_id = frame_id
        # Goal ids begin with this, so that a restarted node knows its predecessor's goal.
        self._signature = sha256(node.get_fully_qualified_name().encode()).digest()[:8]
        self._sent: _Sent | None = None
        self._last_id = b""
        self._busy_s = time.monotonic()
        self._busy_with = ""

    def reason_to_wait(self, may_interrupt: bool) -> str:
        if not self._client.server_is_ready():
            return "no NavigateToPose server"
        blocking = DOCKING if may_interrupt else (*DOCKING, *ROUTES)
        if tasks := self._tasks.unfinished(blocking):
            return f"waiting, because the robot is busy with {tasks[0][0]}"
        if may_interrupt:
            return ""
        if time.monotonic() - self._busy_s < IDLE_S:
            if self._busy_with:
                return f"waiting, because the robot is busy with {self._busy_with}"
            return "waiting to learn whether the robot is busy"
        if self._tasks.unfinished((TO_POSE, *MOTIONS)):
            return "waiting for the robot to stop"
        return ""

    def interrupt(self) -> bool:
        routes = self._tasks.unfinished(ROUTES)
        for action, goal in routes:
            self._tasks.cancel(action, goal)
        # Nav2 would end a new goal together with one that it is cancelling.
        return not routes and not any(
            goal.status == GoalStatus.STATUS_CANCELING or self._is_ours(goal)
            for _, goal in self._tasks.unfinished([TO_POSE])
        )

    def send(self, goal: Goal, on_end: Callable[[Outcome, str], None]) -> None:
        request = NavigateToPose.Goal()
        request.pose.header.frame_id = self._frame_id  # With a zero stamp: the latest transform.
        position, turn = request.pose.pose.position, request.pose.pose.orientation
        position.x, position.y = goal.x_m, goal.y_m
        turn.z, turn.w = sin(goal.yaw_rad / 2), cos(goal.yaw_rad / 2)
        self._last_id = self._signature + os.urandom(8)
        sent = _Sent(UUID(uuid=list(self._last_id)), on_end, time.monotonic() + ANSWER_WITHIN_S)
        self._sent = sent
        answer = self._client.send_goal_async(request, goal_uuid=sent.id)
        answer.add_done_callback(partial(self._on_answer, sent))

    def cancel(self) -> None:
        """By id, so that it goes out even when the process ends before the server has answered."""
        if self._sent:
            ClientGoalHandle(self._client, self._sent.id, None).cancel_goal_async()
            self._sent = None

    def watch(self) -> None:
        """Notes whether the robot is busy, and ends the goals that nobody else would end."""
        now_s, has_server = time.monotonic(), self._client.server_is_ready()
        self._tasks.drop_those_of_dead_servers()
        tasks = self._tasks.unfinished((*DOCKING, *ROUTES, TO_POSE))
        foreign = [action for action, goal in tasks if not self._is_ours(goal)]
        if foreign or not has_server:
            self._busy_s, self._busy_with = now_s, next(iter(foreign), "")
        for action, goal in tasks:
            if self._is_ours(goal) and not (self._sent and goal_id(goal) == self._last_id):
                if not self._last_id:
                    self._last_id = goal_id(goal)
                    self._logger.info("Cancelling the goal that this node sent before its restart")
                self._tasks.cancel(action, goal)
        if sent := self._sent:
            is_ignored = sent.answer_by_s is not None and now_s > sent.answer_by_s
            if is_ignored or not has_server:
                self.cancel()
                sent.on_end("rejected", "the NavigateToPose server has gone or does not answer")

    def close(self) -> None:
        self._client.destroy()
        self._tasks.close()

    def _is_ours(self, goal: GoalStatus) -> bool:
        return goal_id(goal).startswith(self._signature)

    def _on_answer(self, sent: _Sent, answer: Future) -> None:
        handle, sent.answer_by_s = answer.result(), None
        if not handle.accepted:
            self._end(sent, "rejected", "is Nav2 active?")
        elif sent is self._sent:
            handle.get_result_async().add_done_callback(partial(self._on_result, sent))

    def _on_result(self, sent: _Sent, future: Future) -> None:
        status, result = future.result().status, future.result().result
        outcome = _OUTCOMES.get(status, "aborted")
        tasks = self._tasks.unfinished((*DOCKING, *ROUTES, TO_POSE))
        if outcome == "aborted" and not all(self._is_ours(goal) for _, goal in tasks):
            self._end(sent, "interrupted", "the robot was given another task")
        elif result.error_code:
            self._end(sent, outcome, f"error {result.error_code} {result.error_msg}".strip())
        else:
            self._end(sent, outcome, "")

    def _end(self, sent: _Sent, outcome: Outcome, detail: str) -> None:
        if sent is self._sent:
            self._sent = None
            sent.on_end(outcome, detail)
