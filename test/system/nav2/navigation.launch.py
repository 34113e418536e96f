"""Nav2's servers on its loopback simulator. Like nav2_bringup, it declares `autostart`."""

from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.descriptions import ParameterValue

from launch import LaunchDescription

SERVERS = {
    "map_server": "nav2_map_server",
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
    "waypoint_follower": "nav2_waypoint_follower",
}


def node(package, executable, **parameters):
    return Node(
        package=package,
        executable=executable,
        parameters=[LaunchConfiguration("params_file"), parameters],
        remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],
        output="screen",
    )


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("autostart", default_value="true"),
            *(node(package, name) for name, package in SERVERS.items()),
            # It is the source of /clock.
            node("nav2_loopback_sim", "loopback_simulator", use_sim_time=False),
            node(
                "nav2_lifecycle_manager",
                "lifecycle_manager",
                autostart=ParameterValue(LaunchConfiguration("autostart"), value_type=bool),
                node_names=list(SERVERS),
                bond_timeout=0.0,
            ),
        ]
    )
