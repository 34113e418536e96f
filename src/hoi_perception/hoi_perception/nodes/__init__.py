"""A camera's ROS 2 nodes. Each converts, calls its stage and publishes."""
