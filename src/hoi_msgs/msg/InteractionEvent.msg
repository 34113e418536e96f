# Sent once when an episode starts and once when it ends. Person, verb and start identify it.

uint8 STARTED=0
uint8 ENDED=1

std_msgs/Header header         # when it started or ended, and the map frame
uint8 kind                     # STARTED or ENDED
uint32 person                  # FusedPerson.id
string verb
string object                  # the best supported so far: the end may say "bottle" after "cup"
builtin_interfaces/Time start
float32 score                  # 0 to 1
float64[] position_map         # x, y, z in metres of the floor under the hips; empty when unknown
