"""The floor plan, its zones, and layers of time spent."""
