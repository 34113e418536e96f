"""Reading a camera's intrinsics, and measuring its pose on the map."""
