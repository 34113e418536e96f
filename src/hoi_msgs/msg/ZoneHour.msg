# The use of one zone in one hour.

string zone
builtin_interfaces/Time start  # of the local hour, as Unix time
float64 duration_s             # summed over people: two people for the whole hour give 7200
