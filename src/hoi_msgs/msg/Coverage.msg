# The floor that one placed camera watches. Metres in the map frame.

string camera
float64[] position_map   # the camera's x, y, z
float64[] footprint_map  # x, y of each corner of a polygon, filled by the even-odd rule; walls are ignored
uint32[] dismissed_ids   # Body.id of its figures that cannot be people, such as those on a screen
