"""Where the nodes and their topics live in the ROS graph."""

import re

SPACE = "/hoi"
"""Fusion, the map and the robot."""


def camera_namespace(camera: str) -> str:
    """A camera's name is the user's text, and a ROS name is letters, digits and underscores."""
    token = "_".join(
        word if word.isascii() else "u" + word.encode().hex()
        for word in re.findall(r"[^\W_]+", camera)
    )
    return f"{SPACE}/{token if token[:1].isalpha() else f'camera{token}'}"
