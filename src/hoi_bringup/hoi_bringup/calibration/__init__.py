"""`hoi calibrate`: measures a camera's pose and writes it to the site file."""
