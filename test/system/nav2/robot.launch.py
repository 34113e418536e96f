"""A robot's own launch file: it includes ours and then Nav2's, under /robot1, on simulated time."""

from pathlib import Path

from ament_index_python import get_package_share_path
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import PushROSNamespace, SetParameter

from launch import LaunchDescription

OURS = get_package_share_path("hoi_bringup") / "launch" / "site.launch.py"
NAV2 = Path(__file__).with_name("navigation.launch.py")


def generate_launch_description():
    ours = {name: LaunchConfiguration(name) for name in ("site", "params_file", "cameras")}
    ours["processes"] = "host"
    return LaunchDescription(
        [
            DeclareLaunchArgument("site"),
            DeclareLaunchArgument("params_file", description="For our nodes and for Nav2's."),
            DeclareLaunchArgument("cameras", default_value="all"),
            GroupAction(
                [
                    PushROSNamespace("robot1"),
                    SetParameter("use_sim_time", True),
                    IncludeLaunchDescription(str(OURS), launch_arguments=ours.items()),
                    IncludeLaunchDescription(str(NAV2)),
                ]
            ),
        ]
    )
