# Everybody in the space at one instant.

std_msgs/Header header  # the cameras' stamp, and the map frame
FusedPerson[] people
string[] cameras        # those that reported recently. With none, the room is unobserved
