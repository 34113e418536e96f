# The detections in one keyframe. Objects with low scores are kept for the classifier.

std_msgs/Header header     # the source image's
float32[] people_boxes_px  # x0, y0, x1, y1 for each person in turn
float32[] people_scores    # 0 to 1
SeenObject[] objects
float32[] people_colours   # a colour histogram for each person in turn
float32[] region_px        # x0, y0, x1, y1 of the part that was searched; empty for the whole image
uint8 quarter_turns        # clockwise turns that make the image upright; coordinates are not turned

# The detector's score thresholds. With zeros, every person is trusted.
float32 confident_object_score  # its usual cut-off for objects
float32 certain_person_score    # under this, a person needs a pose to start a track
float32 new_person_score        # under this, a person can only continue a track
