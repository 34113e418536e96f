# Field for field as in ROS 2 Jazzy.
float64 x
float64 y
