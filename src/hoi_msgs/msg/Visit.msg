# One person's unbroken stay in one zone. Times are Unix times.

string zone                  # or "(whole site)"
uint32 run                   # with person, identifies the visitor
uint32 person
builtin_interfaces/Time start
builtin_interfaces/Time end  # of a visit under way, the last time it was seen
float64 duration_s
