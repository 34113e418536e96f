# Everybody in the space at one instant.

std_msgs/Header header  # the cameras' stamp, and the map frame
FusedPerson[] people
string[] cameras        # those heard from lately. With none, the room is unseen, not empty
