"""A run's output folder and its JSON Lines."""
