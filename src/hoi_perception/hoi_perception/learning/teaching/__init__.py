"""`hoi teach`: adds one class to a model, from a few seconds of someone doing it."""
