<?xml version="1.0"?>
<package format="3">
  <name>hoi_mapping</name>
  <version>0.1.0</version>
  <description>Fuses cameras into one set of people and episodes, maps them, and guides a robot.</description>
  <maintainer email="maintainers@users.noreply.hoi.example">Hoi maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The Python libraries come from pip, into a virtual environment: see pyproject.toml. -->
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>hoi_msgs</exec_depend>
  <exec_depend>hoi_perception</exec_depend>
  <exec_depend>nav2_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>unique_identifier_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
