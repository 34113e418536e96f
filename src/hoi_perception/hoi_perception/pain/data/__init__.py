"""Annotated images, in the formats that people hold them in, and their keypoints."""
