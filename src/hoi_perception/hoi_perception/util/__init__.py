"""Helpers that know nothing of the pipeline: errors, files, YAML, images and the terminal."""
