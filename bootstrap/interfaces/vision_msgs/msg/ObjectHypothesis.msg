# Field for field as in ROS 2 Jazzy.
string class_id
float64 score
