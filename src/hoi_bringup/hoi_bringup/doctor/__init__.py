"""The checks of `hoi doctor` that need no ROS."""
