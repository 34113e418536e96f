# Field for field as in ROS 2 Jazzy.
ObjectHypothesis hypothesis
geometry_msgs/PoseWithCovariance pose
