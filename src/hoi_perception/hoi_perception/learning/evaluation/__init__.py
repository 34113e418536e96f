"""`hoi eval`: scores a model against labelled photos and recordings."""
