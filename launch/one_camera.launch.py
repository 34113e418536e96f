"""One camera, from any source. `--show-args` lists the arguments."""

from hoi_bringup.launching.description import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe("one_camera")
