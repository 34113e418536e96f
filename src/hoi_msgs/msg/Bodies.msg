# One frame's people, and the last keyframe's objects moved along with their hands.

std_msgs/Header header  # the source image's
uint32 image_width      # pixels
uint32 image_height
Body[] people
float32[] appearance    # one vector for each person in turn, their latest
string extractor        # fingerprint of the appearance network
SeenObject[] objects
uint8 quarter_turns     # clockwise turns that make the image upright; coordinates are not turned
float32[] view_shift_px # x, y: how far the camera's own motion has shifted the image so far
