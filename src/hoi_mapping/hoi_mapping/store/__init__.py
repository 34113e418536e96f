"""The SQLite file of episodes and time spent."""
