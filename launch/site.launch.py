"""A site file, or this host's share of it. `--show-args` lists the arguments."""

from hoi_bringup.launching.description import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe("site")
