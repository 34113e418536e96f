"""Where the nodes and their topics live in the ROS graph.

    /robot1               the outer namespace, empty by default: Nav2, TF and the map
    /robot1/hoi           the site's namespace: fusion and the other central nodes
    /robot1/hoi/kitchen   a camera's namespace

Functions take a node's namespace, since a launch file may have put the node anywhere.
"""

import re

SITE_NAMESPACE = "hoi"
"""Relative to the outer namespace."""
BAG_NAMESPACE = f"{SITE_NAMESPACE}/bag"
"""Where a replay plays its topics, also relative to the outer namespace."""
ROOT_NAMESPACE = f"/{SITE_NAMESPACE}"
"""The site's namespace by default."""


def ros_name(text: str) -> str:
    """Users name cameras and activities freely; a ROS name is ASCII, and begins with a letter."""
    token = "_".join(
        word if word.isascii() else "u" + word.encode().hex()
        for word in re.findall(r"[^\W_]+", text)
    )
    return token if token[:1].isalpha() else f"n{token}"


def camera_namespace(camera: str) -> str:
    """Relative to the site's namespace, from which it must differ in its last word."""
    name = ros_name(camera)
    return f"{name}_camera" if name == SITE_NAMESPACE else name


def site_namespace(namespace: str) -> str:
    """A node that was started outside any `hoi` namespace has its own as the site's."""
    outer, found, _ = f"{namespace}/".rpartition(f"{ROOT_NAMESPACE}/")
    return outer + ROOT_NAMESPACE if found else namespace.rstrip("/")


def outer_namespace(namespace: str) -> str:
    """Such as `/robot1`, or empty."""
    return site_namespace(namespace).removesuffix(ROOT_NAMESPACE)


def is_in_a_site(name: str) -> bool:
    """Whether a node's or a topic's full name is one of ours, under any outer namespace."""
    return f"{ROOT_NAMESPACE}/" in name


def frame_in(namespace: str, name: str) -> str:
    """One of our TF frames, such as `hoi/space`. Two sites can share a TF topic."""
    return f"{namespace}/{name}".lstrip("/")
