"""Chooses this process's Fast DDS profile, unless the user has named one."""

import os
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_OTHER_HOSTS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")


def choose_profile() -> None:
    """Call it before `rclpy.init`."""
    if os.environ.get(_PROFILE) or "fastrtps" not in get_rmw_implementation_identifier():
        return
    name = "fastdds_network.xml"
    if os.environ.get(_RANGE) == "LOCALHOST" and not any(map(os.environ.get, _OTHER_HOSTS)):
        name = "fastdds_this_host.xml"
        os.environ[_RANGE] = "SYSTEM_DEFAULT"  # Else ROS adds a socket on every interface.
    os.environ[_PROFILE] = str(Path(__file__).with_name(name))
