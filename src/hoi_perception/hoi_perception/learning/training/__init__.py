"""`hoi train`: fits a whole model from labelled photos."""
