"""The space's records as ROS messages, and back."""
