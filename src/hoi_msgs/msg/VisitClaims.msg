# All of one robot's claims, so that the robots of a site do not visit the same person.

std_msgs/Header header
string robot  # its robot node's full name
VisitClaim[] claims
