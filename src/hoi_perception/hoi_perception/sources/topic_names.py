"""What the names of a camera's topics say, by image_transport's and drivers' conventions."""

import re

_TRANSPORTS = ("zstd", "compressedDepth", "compressed", "ffmpeg", "foxglove")
"""The copies that image_transport publishes under a topic."""
_OAK_DEPTH = "/stereo/image_raw"
"""What the driver of Luxonis's cameras calls depth."""
_NOT_DEPTH = {
    *("confidence", "conf", "disparity", "uncertainty", "variance", "noise", "error", "quality"),
    *("ir", "infra", "infrared", "amplitude", "intensity", "reflectivity", "thermal"),
    *("mask", "labels", "segmentation", "normals"),
}


def base_topic(topic: str) -> str:
    """Without the name of a transport at its end."""
    base, _, last = topic.rpartition("/")
    return base if base and last in _TRANSPORTS else topic


def camera_info_topic(image_topic: str) -> str:
    return f"{base_topic(image_topic).rpartition('/')[0]}/camera_info"


def shared_namespaces(first: str, second: str) -> int:
    """How many leading namespaces two topics have in common."""
    pairs = zip(*(base_topic(each).split("/")[1:-1] for each in (first, second)), strict=False)
    count = 0
    for one, other in pairs:
        if one != other:
            break
        count += 1
    return count


def names_depth(topic: str) -> bool:
    """Of the quantities that the name mentions, depth is the last: not `/depth/confidence`."""
    return _last_quantity(topic) == "depth" or base_topic(topic).endswith(_OAK_DEPTH)


def names_other_than_depth(topic: str) -> bool:
    return _last_quantity(topic) in _NOT_DEPTH


def _last_quantity(topic: str) -> str | None:
    for part in reversed(topic.lower().split("/")):
        # In `depth_aligned_to_ir`, only the start says what the image holds.
        words = re.findall("[a-z]+", part.partition("_to_")[0].replace("compresseddepth", ""))
        if other := next((word for word in words if word in _NOT_DEPTH), None):
            return str(other)
        if any("depth" in word for word in words):
            return "depth"
    return None
