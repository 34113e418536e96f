# One camera's result for one frame. An empty scene gives a message with no people.

std_msgs/Header header  # the source image's
uint32 image_width      # pixels
uint32 image_height
float32 threshold       # the score at which the model reports a person's best class
string[] class_verbs    # the classes that the people's candidates refer to
string[] class_objects
Person[] people
uint8 quarter_turns         # clockwise turns that make the image upright; coordinates are not turned
