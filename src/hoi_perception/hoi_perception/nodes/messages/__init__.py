"""A camera's records as ROS messages, and back."""
