# The tracker asks the detector to look at the next frame.

std_msgs/Header header  # that of the image which raised the question
float32[] region_px     # x0, y0, x1, y1 of the part to search; empty for the whole image
