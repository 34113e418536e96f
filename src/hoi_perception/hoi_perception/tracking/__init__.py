"""Carries people and objects from one keyframe to the next."""
