"""Placing a camera on the map."""
