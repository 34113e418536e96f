# Everybody in the space at one instant.

std_msgs/Header header  # the cameras' stamp, and the map frame
FusedPerson[] people
string[] cameras        # those that reported recently. With none, the room is unobserved
Coverage[] coverage     # for those of the cameras that are placed
string session          # changes when fusion restarts
float64 steady_s        # seconds on a clock that never steps, comparable within a session
