# The classifier's input for one frame.

std_msgs/Header header  # the source image's
uint32 image_width      # pixels
uint32 image_height
string extractor        # fingerprint of the appearance network
PersonFeatures[] people
