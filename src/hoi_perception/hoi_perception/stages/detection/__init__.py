"""Finds people and objects on keyframes."""
