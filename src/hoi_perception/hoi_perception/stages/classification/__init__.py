"""Scores each person's interactions and posture."""
