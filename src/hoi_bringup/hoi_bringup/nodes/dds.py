"""Starts ROS 2 in this process, with a Fast DDS profile unless the user has named one."""

import fcntl
import os
import re
from contextlib import suppress
from pathlib import Path

import rclpy
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import get_rmw_implementation_identifier

from hoi_perception.nodes.base.topic_checks import (
    PROFILE_VARIABLE,
    RANGE_VARIABLE,
    THIS_HOST_PROFILE,
)
from hoi_perception.util.errors import UserError

_OTHER_HOSTS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")
_SEGMENT = re.compile(r"fast(rtps|dds)_[0-9a-f]{16}")
"""Ports are left alone: they are small, and the next process with that port takes them over."""


def start_ros(arguments: list[str]) -> None:
    free_dead_segments()
    choose_profile()
    if arguments and not os.environ.get("ROS_LOG_DIR"):
        # The log says who did what and where, and no retention would reach its copy in ~/.ros/log.
        arguments = [
            arguments[0],
            "--ros-args",
            "--disable-external-lib-logs",
            "--",
            *arguments[1:],
        ]
    try:
        # ROS's own handlers would end the context before the nodes have sent their final messages.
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


def free_dead_segments(folder: Path = Path("/dev/shm")) -> None:
    """Frees the shared memory of killed processes, which Fast DDS never does.

    An owner locks `NAME_el` before it makes `NAME`, and the kernel unlocks it when the owner dies.
    """
    for segment in folder.glob("fast*"):
        if _SEGMENT.fullmatch(segment.name):
            lock = segment.with_name(f"{segment.name}_el")
            # It may be in use, another user's, or just freed by somebody else.
            with suppress(OSError), lock.open("rb") as held:
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                segment.unlink()
                lock.unlink()
