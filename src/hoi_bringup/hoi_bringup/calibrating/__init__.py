"""`hoi calibrate`."""
