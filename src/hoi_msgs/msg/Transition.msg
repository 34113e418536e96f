# A person entered a zone, left one, or took a posture.

string ENTERED="entered"
string LEFT="left"
string POSTURE="posture"

std_msgs/Header header   # when it happened, and the map frame
string id                # unique across restarts
string kind              # ENTERED, LEFT or POSTURE
uint32 person            # FusedPerson.id
string name              # the zone, or the new posture
float64[] position_map   # x, y, z in metres of the floor under the hips; empty when unknown
string[] cameras         # the cameras that see the person, or last did
string previous_posture  # for POSTURE; empty for a person's first
float64 duration_s       # of the stay in the zone that was left, or of the previous posture
bool unseen              # for LEFT: they were hidden, or a camera or fusion stopped
