"""A camera's lens and its place on the map: reading them, and measuring them."""
