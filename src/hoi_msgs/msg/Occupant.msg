# One thing that a person is doing now. Someone who does nothing has one entry with no verb.

uint32 person       # FusedPerson.id
string verb
string object
float64 duration_s  # so far
string posture

float64 x_m     # in the map frame; NaN when there is no position
float64 y_m
string[] zones  # the zones that contain the position

string[] cameras     # those that see the person
float64 vx_m_s       # velocity in the map frame; NaN when unknown
float64 vy_m_s
float64 heading_rad  # the way they face, anticlockwise from the map's x axis; NaN when unknown
