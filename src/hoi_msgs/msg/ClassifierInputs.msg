# What the classifier's model was fitted on, so that the stages before it can provide that.

std_msgs/Header header
bool needs_objects  # the model relies on detected objects, so they must stay fresh
