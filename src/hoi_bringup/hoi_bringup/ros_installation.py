"""Why ROS 2 cannot start here. Found without loading rclpy, whose own errors end the process."""

import os
import sys
from importlib.util import find_spec

from hoi_perception.util.errors import UserError


def missing_ros_message() -> str | None:
    if not (find_spec("rclpy") and find_spec("hoi_msgs")):
        return (
            f"{sys.executable} lacks rclpy or hoi_msgs: for ROS 2, use ./hoi or source a workspace"
        )
    from ament_index_python import get_resources

    installed = sorted(get_resources("rmw_typesupport").keys() - {"rmw_implementation"})
    if (wanted := os.environ.get("RMW_IMPLEMENTATION")) and wanted not in installed:
        return (
            f"RMW_IMPLEMENTATION is {wanted}, but this ROS 2 has only {' and '.join(installed)}:"
            f" unset the variable, or source a ROS 2 Jazzy installation that has {wanted}"
        )
    return None


def require_ros() -> None:
    if message := missing_ros_message():
        raise UserError(message)
