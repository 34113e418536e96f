"""Boxes, bodies, lenses and transforms."""
