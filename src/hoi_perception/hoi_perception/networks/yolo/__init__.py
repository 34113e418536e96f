"""Ultralytics YOLO as the object detector."""
