"""Fits a whole model from labelled photos."""
