# How many people were in one zone in one period. NaN means unknown, which is not the same as 0.

string zone                    # or "(whole site)"
builtin_interfaces/Time start  # of the period, as Unix time
builtin_interfaces/Time end

float64 peak        # the most people at once
float64 mean        # people, averaged over the time watched
float64 occupied_s  # time with at least one person
float64 watched_s   # time in which a live camera saw the zone
float64 occupied_share  # occupied_s over watched_s, 0 to 1
float64 coverage        # the share of the zone's floor in view while it was watched, 0 to 1
float64 visits          # how many began in the period
float64 mean_stay_s     # their mean length
