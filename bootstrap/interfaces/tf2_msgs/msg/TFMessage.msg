# Field for field as in ROS 2 Jazzy.
geometry_msgs/TransformStamped[] transforms
