# An episode that is under way.

string verb
string object                  # empty for an activity that needs no object
float32 score                  # 0 to 1
builtin_interfaces/Time start  # on the clock of the People header, so it moves if that clock steps
float64[] object_position_map  # x, y, z in metres in the map frame; empty when unknown
string id                      # InteractionEvent.id
float64 active_s               # how long it has been seen, without pauses and steps of the clock
