"""A depth camera's pictures: paired with colour, registered to it, and read at the people."""
