"""Boxes, landmarks, intrinsics and transforms."""
