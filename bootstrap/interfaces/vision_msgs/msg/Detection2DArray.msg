# Field for field as in ROS 2 Jazzy.
std_msgs/Header header
Detection2D[] detections
