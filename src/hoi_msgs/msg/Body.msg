# One tracked person. The 33 landmarks are BlazePose's, in its order.
# Camera axes are those of the optical frame: x right, y down, z forward.

uint32 id                     # this camera's id of the person; never reused
float32[] box_px              # x0, y0, x1, y1 in the source image
float32[] landmarks_px        # 33 times x, y; hidden ones are guesses
uint8[] visibility_percent    # 33; all 0 when the person was detected but no pose was found
int16[] landmarks_hips_mm     # 33 times x, y, z: the body's shape about the hips, on camera axes
float32[] landmarks_camera_m  # 33 times x, y, z from a depth camera, NaN in holes; else empty
builtin_interfaces/Time first_seen  # when the track began: tells ids apart across restarts

bool awaits_life  # just found and has not moved yet, so it may be a poster: no interactions are reported
