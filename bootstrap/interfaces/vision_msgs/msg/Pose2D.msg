# Field for field as in ROS 2 Jazzy.
Point2D position
float64 theta
