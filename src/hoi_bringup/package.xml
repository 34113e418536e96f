<?xml version="1.0"?>
<package format="3">
  <name>hoi_bringup</name>
  <version>0.1.0</version>
  <description>Launch files, site descriptions and the hoi command.</description>
  <maintainer email="maintainers@users.noreply.hoi.example">Hoi maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The Python libraries come from pip, into a virtual environment: see pyproject.toml. -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>hoi_mapping</exec_depend>
  <exec_depend>hoi_msgs</exec_depend>
  <exec_depend>hoi_perception</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
