# One frame's people, and the last keyframe's objects moved along with their hands.

std_msgs/Header header  # the source image's
uint32 image_width      # pixels
uint32 image_height
Body[] people
float32[] appearance    # one vector for each person in turn, from their latest keyframe
string extractor        # fingerprint of the appearance network
SeenObject[] objects
