# Sent once when an episode starts and once when it ends.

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
string id                      # the same at the start and the end, and unique across restarts
string[] zones                 # the zones that contain the position
string[] cameras               # the cameras that have seen it so far
bool recovered                 # fusion was killed, and this end comes from its successor
