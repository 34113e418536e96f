<?xml version="1.0"?>
<package format="3">
  <name>hoi_perception</name>
  <version>0.1.0</version>
  <description>Recognises people, objects and their interactions in one camera's images.</description>
  <maintainer email="maintainers@users.noreply.hoi.example">Hoi maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The Python libraries come from pip, into a virtual environment: see pyproject.toml. -->
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>hoi_msgs</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>vision_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
