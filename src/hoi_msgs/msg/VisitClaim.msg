# One robot's claim to an `approach` visit.

uint8 OFFERED=0    # it could go now; the nearest robot that offers goes
uint8 UNDER_WAY=1
uint8 DONE=2

uint32 person       # FusedPerson.id
string condition    # what the rule asks of the person, such as "waving"
uint8 state
float32 distance_m  # from the robot to the person; infinite when unknown
