# One person, however many cameras see them. Positions are metres in the map frame.

uint32 id                 # never given to anyone else
string[] cameras          # the cameras that see them
uint32[] track_ids        # for each of those cameras, its Body.id of this person
float64[] position_map    # x, y, z of the floor under the hips; empty when no camera has a pose
float32 position_sigma_m  # standard deviation of the position; NaN when there is none
float32[] landmarks_map   # 33 times x, y, z, NaN where unknown; empty when all are
string posture            # "walking", "standing", "sitting", "lying"; empty when unknown
Activity[] interactions   # episodes under way: steady
Interaction[] reported    # this instant's classes from all views together: they may flicker
float64[] velocity_map    # x, y, z in metres a second; empty when there is no position
float32 heading_rad       # where the body faces, anticlockwise from the x axis; NaN when unknown
Stay[] zones              # the zones that they are in
Stay held_posture         # the posture without its flicker; the name is empty when unknown
