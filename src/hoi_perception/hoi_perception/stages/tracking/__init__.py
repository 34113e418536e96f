"""Estimates poses on every frame, and tracks people and objects between keyframes."""
