"""A robot's own launch file: it includes ours and then Nav2's, under /robot1, on simulated time."""

from ament_index_python import get_package_share_path
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, PushROSNamespace, SetParameter

from launch import LaunchDescription

OURS = get_package_share_path("hoi_bringup") / "launch" / "site.launch.py"
NAV2 = get_package_share_path("nav2_bringup") / "launch" / "navigation_launch.py"


def node(package, executable, **parameters):
    remappings = [("/tf", "tf"), ("/tf_static", "tf_static")]
    return Node(
        package=package, executable=executable, parameters=[parameters], remappings=remappings
    )


def simulated_robot():
    """The simulator is the source of /clock, and stands in for localisation too."""
    frames = {"base_frame_id": "base_link", "scan_frame_id": "base_link"}
    periods = {"update_duration": 0.05, "scan_publish_dur": 0.5}
    return [
        node("nav2_loopback_sim", "loopback_simulator", use_sim_time=False, **frames, **periods),
        node("nav2_map_server", "map_server", yaml_filename=LaunchConfiguration("map")),
        node(
            "nav2_lifecycle_manager", "lifecycle_manager", autostart=True, node_names=["map_server"]
        ),
    ]


def generate_launch_description():
    ours = {name: LaunchConfiguration(name) for name in ("site", "params_file", "cameras")}
    ours["processes"] = "host"
    return LaunchDescription(
        [
            DeclareLaunchArgument("site"),
            DeclareLaunchArgument("map"),
            DeclareLaunchArgument("params_file", description="For our nodes and for Nav2's."),
            DeclareLaunchArgument("cameras", default_value="all"),
            DeclareLaunchArgument("namespace", default_value="robot1"),
            DeclareLaunchArgument("use_sim_time", default_value="true"),
            GroupAction(
                [
                    PushROSNamespace(LaunchConfiguration("namespace")),
                    SetParameter("use_sim_time", True),
                    # On a busy machine, Nav2 would take its own servers for dead.
                    SetParameter("bond_timeout", 0.0),
                    SetParameter("bond_heartbeat_period", 0.0),
                    IncludeLaunchDescription(str(OURS), launch_arguments=ours.items()),
                    IncludeLaunchDescription(str(NAV2)),
                    *simulated_robot(),
                ]
            ),
        ]
    )
