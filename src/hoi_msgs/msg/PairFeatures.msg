# The classifier's input for one frame.

std_msgs/Header header  # the source image's
uint32 image_width      # pixels
uint32 image_height
string extractor        # fingerprint of the appearance network
PersonFeatures[] people
uint8 quarter_turns     # clockwise turns that make the image upright; coordinates are not turned
