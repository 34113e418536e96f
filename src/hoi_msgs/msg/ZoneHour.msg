# The use of one zone for one activity in one period, which is an hour by default.

string zone
builtin_interfaces/Time start  # of the local hour, day or week, as Unix time
float64 duration_s             # summed over people: two people for a whole hour give 7200
string activity                # a verb, a posture or "presence"
float64 watched_s              # time in which a live camera saw the zone; NaN when not recorded
