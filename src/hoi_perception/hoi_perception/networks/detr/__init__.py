"""DETR, the default object detector."""
