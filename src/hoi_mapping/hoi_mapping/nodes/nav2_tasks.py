"""What Nav2 is doing, and for whom, read from its actions' status topics."""

import time
from collections.abc import Iterable
from functools import partial

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.node import Node
from rclpy.qos import qos_profile_action_status_default

TO_POSE = "navigate_to_pose"
ROUTES = ("follow_waypoints", "follow_gps_waypoints", "navigate_through_poses")
DOCKING = ("dock_robot", "undock_robot", "follow_object")
MOTIONS = ("follow_path", "spin", "backup", "drive_on_heading", "assisted_teleop")
"""Sent by users, and also by the navigator on behalf of any goal."""
CANCEL_AGAIN_S = 1.0
_UNFINISHED = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)


class Nav2Tasks:
    def __init__(self, node: Node, namespace: str) -> None:
        self._node, self._namespace = node, namespace
        self._goals: dict[str, list[GoalStatus]] = {}
        self._servers: dict[str, set[bytes]] = {}
        self._cancelled_s: dict[bytes, float] = {}
        for action in (TO_POSE, *ROUTES, *DOCKING, *MOTIONS):
            node.create_subscription(
                GoalStatusArray,
                self._name(action, "status"),
                partial(self._on_status, action),
                qos_profile_action_status_default,
            )
        self._cancellers = {
            action: node.create_client(CancelGoal, self._name(action, "cancel_goal"))
            for action in (TO_POSE, *ROUTES)
        }

    def unfinished(self, actions: Iterable[str]) -> list[tuple[str, GoalStatus]]:
        return [(action, goal) for action in actions for goal in self._goals.get(action, ())]

    def cancel(self, action: str, goal: GoalStatus) -> None:
        """May be called until the goal has ended, since a request can be lost."""
        key, now_s = goal_id(goal), time.monotonic()
        self._cancelled_s = {
            each: at_s for each, at_s in self._cancelled_s.items() if now_s - at_s < CANCEL_AGAIN_S
        }
        if key not in self._cancelled_s and self._cancellers[action].service_is_ready():
            self._cancelled_s[key] = now_s
            request = CancelGoal.Request()
            request.goal_info.goal_id = goal.goal_info.goal_id
            self._cancellers[action].call_async(request)

    def drop_those_of_dead_servers(self) -> None:
        """A server that dies never says that its goals are over."""
        for action, goals in self._goals.items():
            if goals:
                servers, known = self._servers_of(action), self._servers[action]
                if not servers or not known <= servers:
                    goals.clear()

    def close(self) -> None:
        for client in self._cancellers.values():
            self._node.destroy_client(client)

    def _name(self, action: str, part: str) -> str:
        return f"{self._namespace}/{action}/_action/{part}"

    def _servers_of(self, action: str) -> set[bytes]:
        found = self._node.get_publishers_info_by_topic(self._name(action, "status"))
        return {bytes(each.endpoint_gid) for each in found}

    def _on_status(self, action: str, message: GoalStatusArray) -> None:
        self._goals[action] = [goal for goal in message.status_list if goal.status in _UNFINISHED]
        self._servers[action] = self._servers_of(action)


def goal_id(goal: GoalStatus) -> bytes:
    return bytes(goal.goal_info.goal_id.uuid)
