"""The space's ROS 2 nodes."""
