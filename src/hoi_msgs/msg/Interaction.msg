# The verb and object of a <person, verb, object> triplet.

string verb              # such as "calling"
string object            # COCO's name; empty for an activity that needs no object
float32 score            # 0 to 1
float32[] object_box_px  # x0, y0, x1, y1; empty when the object is inferred but not detected
