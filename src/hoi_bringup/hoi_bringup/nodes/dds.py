"""Starts ROS 2 in this process, with a Fast DDS profile unless the user has named one."""

import os
from pathlib import Path

import rclpy
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import get_rmw_implementation_identifier

from hoi_bringup.nodes.shared_memory import free_dead_segments
from hoi_perception.errors import UserError
from hoi_perception.nodes.base.silence import PROFILE_VARIABLE, RANGE_VARIABLE, THIS_HOST_PROFILE

_OTHER_HOSTS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")


def start_ros(arguments: list[str]) -> None:
    free_dead_segments()
    choose_profile()
    try:
        # ROS's own handlers would end the context before the nodes have said their last words.
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise UserError(f"ROS 2 does not start: {str(error).partition(', at /')[0]}") from None


def choose_profile() -> None:
    """Call it before `rclpy.init`."""
    if os.environ.get(PROFILE_VARIABLE) or "fastrtps" not in get_rmw_implementation_identifier():
        return
    name = "fastdds_network.xml"
    if os.environ.get(RANGE_VARIABLE) == "LOCALHOST" and not any(map(os.environ.get, _OTHER_HOSTS)):
        name = THIS_HOST_PROFILE
        os.environ[RANGE_VARIABLE] = "SYSTEM_DEFAULT"  # Else ROS adds a socket on every interface.
    os.environ[PROFILE_VARIABLE] = str(Path(__file__).with_name(name))
