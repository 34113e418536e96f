"""From what a user typed to a source of frames."""

from pathlib import Path

import av

from hoi_perception.geometry.calibration.camera_info import load_intrinsics
from hoi_perception.settings import SourceSettings
from hoi_perception.sources import photos
from hoi_perception.sources.camera import CameraSource
from hoi_perception.sources.live import LiveSource, UnreachableError
from hoi_perception.sources.realsense import TOPIC_PREFIX, RealSenseCamera, RealSenseRecording
from hoi_perception.sources.source import Source
from hoi_perception.sources.stream import StreamSource
from hoi_perception.sources.video import VideoSource, open_container
from hoi_perception.util import addresses
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import storage_files


def open_source(
    text: str,
    settings: SourceSettings | None = None,
    may_be_absent: bool = False,
    map_frame: str = "map",
) -> Source:
    """A video, photo, folder of photos, bag, camera index, stream URL or `realsense[:SERIAL]`.

    With `may_be_absent`, an unreachable live source sets `connection_error` and retries when read.
    """
    settings = settings or SourceSettings()
    source = _open(text, settings)
    try:
        source = source.connected() if isinstance(source, LiveSource) else source
    except UnreachableError as error:
        if not may_be_absent:
            raise
        source.connection_error = str(error)
    for name in ("topic", "depth", "fps"):
        if getattr(settings, name) not in (None, "none") and name not in source.reads:
            raise UserError(f"`{name}` does not apply to a source such as {source.name}")
    source.map_frame = map_frame
    if settings.calibration:
        source.intrinsics = load_intrinsics(settings.calibration, source.topic) or source.intrinsics
    return source


def _open(text: str, settings: SourceSettings) -> Source:
    if addresses.is_url(text):
        return StreamSource(text)
    if addresses.is_camera(text):
        return CameraSource(text)
    if addresses.is_realsense(text):
        serial = text.partition(":")[2].removeprefix("_")
        return RealSenseCamera(serial, with_depth=not settings.ignores_depth)
    path = _existing(text)
    if path.suffix == ".bag" and path.is_file():
        return _open_ros1_bag(path, settings)
    if path.name == "metadata.yaml":
        path = path.parent
    if storage_files(path):
        return _open_bag(path, settings)
    if path.is_dir() or path.suffix.lower() in photos.SUFFIXES:
        return photos.PhotoSource(path, settings)
    return _open_video(path, settings.fps)


def _existing(text: str) -> Path:
    path = addresses.expand_home(text)
    if not text or not path.exists():
        advice = "; a live ROS topic needs `hoi launch`" if addresses.is_topic(text) else ""
        raise UserError(f"{addresses.redact_secrets(text)}: no such file or folder{advice}")
    if path.is_file() and not path.stat().st_size:
        raise UserError(f"{path} is empty")
    return path


def _open_bag(path: Path, settings: SourceSettings) -> Source:
    # Imported here because rosbags takes a tenth of a second to load.
    from hoi_perception.sources.bags.reader import Bag
    from hoi_perception.sources.bags.source import BagSource

    bag = Bag(path)
    if any(topic.startswith(TOPIC_PREFIX) for topic in bag.topics):
        bag.close()
        return RealSenseRecording(storage_files(path)[0], with_depth=not settings.ignores_depth)
    return BagSource(bag, settings)


def _open_ros1_bag(path: Path, settings: SourceSettings) -> Source:
    with path.open("rb") as file:
        if TOPIC_PREFIX.encode() not in file.read(1 << 22):
            raise UserError(
                f"{path} is not a RealSense recording; convert a ROS 1 bag with `rosbags-convert`"
            )
    return RealSenseRecording(path, with_depth=not settings.ignores_depth)


def _open_video(path: Path, fps: float | None) -> Source:
    try:
        # Absolute, or FFmpeg would take the start of `12:30.mp4` for a protocol.
        return VideoSource(addresses.file_name(path), open_container(str(path.absolute())), fps)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except av.FFmpegError:
        with path.open("rb") as file:
            is_mp4 = file.read(8).endswith(b"ftyp")
        if is_mp4:
            raise UserError(
                f"{path} was cut off before its index was written; copy it again or, if the"
                " recorder stopped short, rebuild the index with a tool such as untrunc"
            ) from None
        raise UserError(f"{path} is not a video, photo or bag") from None
