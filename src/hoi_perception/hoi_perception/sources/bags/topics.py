"""Which of a bag's topics are one camera's image, depth and calibrations."""

from dataclasses import dataclass
from typing import Any

from hoi_perception.settings import SourceSettings
from hoi_perception.sources import ros_images
from hoi_perception.sources.bags.reader import Bag
from hoi_perception.util.errors import UserError

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFO_TYPE = "sensor_msgs/msg/CameraInfo"


@dataclass(frozen=True, slots=True)
class CameraTopics:
    image: str
    image_info: str | None
    depth: str | None
    depth_info: str | None


def camera_topics(bag: Bag, settings: SourceSettings) -> CameraTopics:
    """What `settings` names, and otherwise the only topics that fit."""
    images = _first_messages(bag, _IMAGE_TYPES)
    depths = [topic for topic, message in images.items() if _is_depth(topic, message)]
    colours = _without_copies([topic for topic in images if topic not in depths])
    # The infrared images of a depth camera, say, are not meant when there is a colour one.
    colours = [topic for topic in colours if not _is_grey(images[topic])] or colours

    image = _named(bag, settings.topic, images) if settings.topic else _only(bag, colours)
    if image in depths:
        raise UserError(f"{bag.path}: {image} is a depth topic; give a colour one as the image")
    if settings.depth:
        depth = None if settings.ignores_depth else _named(bag, settings.depth, images)
    else:
        frame = images[image].header.frame_id
        aligned = [topic for topic in depths if images[topic].header.frame_id == frame]
        fitting = _without_copies(aligned or (depths if len(colours) == 1 else []))
        depth = fitting[0] if len(fitting) == 1 or (fitting and len(colours) == 1) else None

    infos = _first_messages(bag, (_INFO_TYPE,))
    depth_info = _info_of(depth, images[depth], infos) if depth else None
    return CameraTopics(image, _info_of(image, images[image], infos), depth, depth_info)


def _first_messages(bag: Bag, types: tuple[str, ...]) -> dict[str, Any]:
    names = sorted(name for name, topic in bag.topics.items() if topic.type in types)
    return {name: message for name in names if (message := bag.first(name)) is not None}


def _is_depth(topic: str, message: Any) -> bool:
    is_mislabelled = ros_images.encoding_of(message) == "mono16" and "depth" in topic
    return ros_images.is_depth(message) or is_mislabelled


def _is_grey(message: Any) -> bool:
    return ros_images.encoding_of(message).startswith(("mono", "8uc1"))


def _base(topic: str) -> str:
    return topic.removesuffix("/compressed").removesuffix("/compressedDepth")


def _without_copies(topics: list[str]) -> list[str]:
    """Drops a compressed topic that is also there raw."""
    return [topic for topic in topics if _base(topic) == topic or _base(topic) not in topics]


def _named(bag: Bag, wanted: str, images: dict[str, Any]) -> str:
    for topic in images:
        if wanted.strip("/") in (topic.lstrip("/"), _base(topic).lstrip("/")):
            return topic
    raise UserError(f"{bag.path} has no images on {wanted}; it has {', '.join(images) or 'none'}")


def _only(bag: Bag, colours: list[str]) -> str:
    if not colours:
        topics = ", ".join(sorted(bag.topics)) or "no messages"
        raise UserError(f"{bag.path} has no camera images; it has {topics}")
    if len(colours) > 1:
        raise UserError(
            f"{bag.path} has several image topics; choose one with --topic, or `topic:` in a site"
            f" file: {', '.join(colours)}"
        )
    return colours[0]


def _info_of(topic: str, message: Any, infos: dict[str, Any]) -> str | None:
    """The `camera_info` beside the topic, as image_transport has it, or the one in its frame."""
    sibling = f"{_base(topic).rpartition('/')[0]}/camera_info"
    frame = message.header.frame_id
    in_frame = [name for name, info in infos.items() if frame and info.header.frame_id == frame]
    return sibling if sibling in infos else next(iter(in_frame), None)
