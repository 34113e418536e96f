"""BlazePose, which estimates 33 landmarks for one person."""
