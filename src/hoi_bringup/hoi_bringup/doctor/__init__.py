"""`hoi doctor`."""
