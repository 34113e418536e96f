# An object detection in one camera's image.

string name                # COCO's name, such as "cell phone"
float32 score              # 0 to 1
float32[] box_px           # x0, y0, x1, y1 in the source image
float32[] centre_camera_m  # x, y, z in the optical frame; empty without depth
