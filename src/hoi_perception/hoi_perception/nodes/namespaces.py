"""Where the nodes and their topics live in the ROS graph."""

import re

ROOT_NAMESPACE = "/hoi"
"""Fusion, the map and the robot."""


def ros_name(text: str) -> str:
    """Users name cameras and activities freely; a ROS name is ASCII, and begins with a letter."""
    token = "_".join(
        word if word.isascii() else "u" + word.encode().hex()
        for word in re.findall(r"[^\W_]+", text)
    )
    return token if token[:1].isalpha() else f"n{token}"


def camera_namespace(camera: str) -> str:
    return f"{ROOT_NAMESPACE}/{ros_name(camera)}"
