# An episode that is under way.

string verb
string object                  # empty for an activity that needs no object
float32 score                  # 0 to 1
builtin_interfaces/Time start
float64[] object_position_map  # x, y, z in metres in the map frame; empty when unknown
