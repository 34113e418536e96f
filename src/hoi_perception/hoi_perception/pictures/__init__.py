"""Resizing pictures, and drawing results on them."""
