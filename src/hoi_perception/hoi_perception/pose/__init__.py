"""BlazePose: 33 landmarks for one person."""
