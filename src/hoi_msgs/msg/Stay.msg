# Being in a zone, or in a posture. It does not flicker, and a Transition announces it.

string name
float64 duration_s  # so far, without steps of the clock
