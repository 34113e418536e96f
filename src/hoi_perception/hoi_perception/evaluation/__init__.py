"""Scores a model against labelled photos and recordings."""
