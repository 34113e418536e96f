# What the detector found in one keyframe. Weak objects are kept, for the classifier to weigh.

std_msgs/Header header     # the source image's
float32[] people_boxes_px  # x0, y0, x1, y1 for each person in turn
float32[] people_scores    # 0 to 1
float32[] appearance       # one vector for each person in turn; empty if the detector gives none
string extractor           # fingerprint of what computed the appearance
SeenObject[] objects
