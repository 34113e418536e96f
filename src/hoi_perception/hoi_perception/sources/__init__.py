"""Frames from videos, photos, bags, cameras and streams."""
