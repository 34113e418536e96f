# Field for field as in ROS 2 Jazzy.
std_msgs/Header header
ObjectHypothesisWithPose[] results
BoundingBox2D bbox
string id
