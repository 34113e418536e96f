"""Distances from a depth camera."""
