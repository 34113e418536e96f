# An episode from the store. Times are Unix times.

uint32 run                   # people are numbered afresh in each run
uint32 person
string verb
string object
builtin_interfaces/Time start
builtin_interfaces/Time end  # of an episode under way, the last time it was seen
float32 score                # 0 to 1

float64 x_m     # in the map frame; NaN when there is no position
float64 y_m
string[] zones  # the zones that contain the position

string id         # InteractionEvent.id; empty in what an earlier release stored
string[] cameras  # those that saw it
