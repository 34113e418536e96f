"""Two cameras on one scene, fused. `--show-args` lists the arguments."""

from hoi_bringup.launching.description import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe("two_cameras")
