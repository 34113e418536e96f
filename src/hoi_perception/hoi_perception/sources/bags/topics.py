"""Which of a bag's topics are one camera's image, depth, calibrations and transforms."""

import logging
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from hoi_perception.settings import SourceSettings
from hoi_perception.sources import ros_images, topic_names
from hoi_perception.sources.bags.reader import Bag
from hoi_perception.sources.ros_video import IMAGE_TYPES, header_of, video_codec
from hoi_perception.sources.topic_names import base_topic, shared_namespaces
from hoi_perception.util.errors import UserError

INFO_TYPE, TF_TYPE = "sensor_msgs/msg/CameraInfo", "tf2_msgs/msg/TFMessage"
_FULL_RATE = 0.9
"""A copy with a smaller share of the messages was throttled, or lost frames."""
_FORM = re.compile(r"(_raw)?([/_](compressed|h26[45]|hevc|theora))?$")
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class CameraTopics:
    image: str
    image_info: str | None
    depth: str | None
    depth_info: str | None


def camera_topics(bag: Bag, settings: SourceSettings) -> CameraTopics:
    """What `settings` names, and otherwise the only topics that fit."""
    images = _first_messages(bag, IMAGE_TYPES)
    originals = _without_copies(bag, images)
    measured = [topic for topic in originals if _holds_measurements(topic, images[topic])]
    colours = [topic for topic in originals if topic not in measured]
    # The infrared images of a depth camera, say, are not meant when there is a colour one.
    colours = [topic for topic in colours if not _is_grey(images[topic])] or colours

    image = _named(bag, settings.topic, images) if settings.topic else _only(bag, colours)
    if _holds_measurements(image, images[image]):
        raise UserError(f"{bag.path}: {image} is a depth topic; give a colour one as the image")
    if settings.depth:
        depth = None if settings.ignores_depth else _named(bag, settings.depth, images)
    else:
        frames = {topic: header_of(message).frame_id for topic, message in images.items()}
        others = [topic for topic in colours if _stream(topic) != _stream(image)]
        depth = _depth_of(bag, image, others, measured, frames)

    infos = _first_messages(bag, [INFO_TYPE])
    depth_info = _info_of(depth, images[depth], infos) if depth else None
    return CameraTopics(image, _info_of(image, images[image], infos), depth, depth_info)


def tf_topics(bag: Bag, image_topic: str) -> dict[str, int]:
    """The TF topics that may place a camera, with rank 0 for those of the nearest namespace.

    A namespace that does not enclose the camera counts only if no other robot can be meant.
    """
    namespaces = {
        name: name.rpartition("/")[0] + "/"
        for name, topic in bag.topics.items()
        if topic.type == TF_TYPE and name.endswith(("/tf", "/tf_static"))
    }
    ranked = sorted({ns for ns in namespaces.values() if image_topic.startswith(ns)}, reverse=True)
    others = tuple({*namespaces.values()} - {*ranked})
    has_own_camera = any(
        name.startswith(others) for name, topic in bag.topics.items() if topic.type in IMAGE_TYPES
    )
    if len(others) == 1 and ranked in ([], ["/"]) and not has_own_camera:
        ranked += others
    return {name: ranked.index(ns) for name, ns in namespaces.items() if ns in ranked}


def _first_messages(bag: Bag, types: Collection[str]) -> dict[str, Any]:
    names = sorted(name for name, topic in bag.topics.items() if topic.type in types)
    return {name: message for name in names if (message := bag.first(name)) is not None}


def _holds_measurements(topic: str, message: Any) -> bool:
    """Depth, or other numbers that are no image to look at."""
    is_mislabelled = ros_images.encoding_of(message) == "mono16" and topic_names.names_depth(topic)
    return ros_images.is_depth(message) or is_mislabelled


def _is_grey(message: Any) -> bool:
    return ros_images.encoding_of(message).startswith(("mono", "8uc1"))


def _stream(topic: str) -> str:
    """The same for all copies of one stream of images."""
    return _FORM.sub("", base_topic(topic))


def _without_copies(bag: Bag, images: dict[str, Any]) -> list[str]:
    """Of each stream, the least lossy copy that has all its frames."""
    streams: dict[str, list[str]] = {}
    for topic in images:
        streams.setdefault(_stream(topic), []).append(topic)

    def best(copies: list[str]) -> str:
        # A transport publishes empty or 8-bit messages for what it cannot hold.
        copies = _narrowed(copies, lambda topic: bool(len(images[topic].data)))
        copies = _narrowed(copies, lambda topic: not _is_spoilt_depth(topic, images[topic]))
        most = max(bag.topics[topic].messages for topic in copies)
        copies = _narrowed(copies, lambda topic: bag.topics[topic].messages >= _FULL_RATE * most)
        return min(copies, key=lambda topic: _lossiness(topic, images[topic]))

    return [best(copies) for copies in streams.values()]


def _is_spoilt_depth(topic: str, message: Any) -> bool:
    is_lossy = video_codec(message) or "jpeg" in getattr(message, "format", "")
    return bool(is_lossy) and (topic_names.names_depth(topic) or ros_images.is_depth(message))


def _lossiness(topic: str, message: Any) -> tuple[bool, bool, bool]:
    is_lossless = topic.endswith(("/zstd", "/compressedDepth"))
    return bool(video_codec(message)), hasattr(message, "format"), not is_lossless


def _narrowed(topics: list[str], is_better: Callable[[str], bool]) -> list[str]:
    return list(filter(is_better, topics)) or topics


def _depth_of(
    bag: Bag, image: str, other_images: list[str], measured: list[str], frames: dict[str, str]
) -> str | None:
    """Only a topic whose name says so is depth: confidence and disparity have its encodings."""

    def is_ours(topic: str) -> bool:
        shared = shared_namespaces(topic, image)
        is_aligned = frames[topic] == frames[image]
        return all(
            (is_aligned and frames[other] != frames[image])
            or (shared >= shared_namespaces(topic, other) and (is_aligned or shared > 0))
            for other in other_images
        )

    ours = [topic for topic in measured if topic_names.names_depth(topic) and is_ours(topic)]
    ours = _narrowed(ours, lambda topic: frames[topic] == frames[image])
    nearest = max((shared_namespaces(topic, image) for topic in ours), default=0)
    ours = _narrowed(ours, lambda topic: shared_namespaces(topic, image) == nearest)
    ours = _narrowed(ours, lambda topic: "aligned" in topic or "registered" in topic)
    ours = _narrowed(ours, lambda topic: ("_rect" in topic) == ("_rect" in image))
    advice = "name one with --depth, or `depth:` in a site file, or say `none`"
    if len(ours) > 1:
        raise UserError(f"{bag.path} has several depth topics; {advice}: {', '.join(ours)}")
    unused = [topic for topic in measured if not topic_names.names_other_than_depth(topic)]
    if unused and not ours:
        _log.warning(
            "%s: no depth is used for %s, because no topic is plainly its depth; %s: %s",
            *(bag.path.name, image, advice, ", ".join(unused)),
        )
    return ours[0] if ours else None


def _named(bag: Bag, wanted: str, images: dict[str, Any]) -> str:
    name = wanted.strip("/")
    fitting = [topic for topic in images if topic.lstrip("/") == name] or _without_copies(
        bag,
        {topic: each for topic, each in images.items() if base_topic(topic).lstrip("/") == name},
    )
    if not fitting:
        known = ", ".join(images) or "none"
        raise UserError(f"{bag.path} has no images on {wanted}; it has {known}")
    return fitting[0]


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
    if (sibling := topic_names.camera_info_topic(topic)) in infos:
        return sibling
    frame = header_of(message).frame_id
    in_frame = [name for name, info in infos.items() if frame and info.header.frame_id == frame]
    return max(in_frame, key=lambda name: shared_namespaces(name, topic), default=None)
