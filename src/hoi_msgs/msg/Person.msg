# One person in one camera.

Body body
string posture              # "walking", "standing", "sitting"; empty when unknown
float32 posture_score       # 0 to 1
Interaction[] interactions  # what they are doing, best first

# Every class of the model, whatever its score, for fusion to weigh.
uint16[] candidates         # indices into class_verbs and class_objects of Interactions
float32[] candidate_scores  # 0 to 1, for each candidate
uint16[] seen               # indices into candidates of those whose object is detected
float32[] seen_boxes_px     # x0, y0, x1, y1 for each of those in turn
