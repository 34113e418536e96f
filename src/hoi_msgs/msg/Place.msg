# A spot, one metre in radius, where an activity happens.

float64 x_m         # in the map frame
float64 y_m
string[] zones      # the zones that contain its centre
float64 duration_s  # summed over people
float32 share       # of all the activity's time that has a position, 0 to 1
