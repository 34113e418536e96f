# Field for field as in Nav2 for Jazzy.
std_msgs/Header header
bool percentage
float64 speed_limit
