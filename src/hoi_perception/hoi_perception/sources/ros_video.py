"""Decodes a topic's messages in order, whether each is an image or a packet of a video.

Video comes as a `CompressedImage`, a Foxglove `CompressedVideo` or an `FFMPEGPacket`.
"""

import itertools
import re
from types import SimpleNamespace
from typing import Any, NamedTuple

import av
import numpy as np

from hoi_perception.sources import ros_images
from hoi_perception.sources.pixels import MAX_PIXELS
from hoi_perception.sources.video import ColourConverter
from hoi_perception.util.arrays import Image
from hoi_perception.util.errors import UserError

FOXGLOVE_TYPE = "foxglove_msgs/msg/CompressedVideo"
FFMPEG_TYPE = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
STILL_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
IMAGE_TYPES = (*STILL_TYPES, FFMPEG_TYPE, FOXGLOVE_TYPE)

_CODECS = {"h264": r"[hx]\.?264|avc", "hevc": r"[hx]\.?265|hevc", "av1": "av1", "vp9": "vp9"}
"""Publishers give the codec or their encoder, such as `libx264` or `hevc_nvenc`."""
_MAX_PENDING = 64
_H264_SLICE = re.compile(rb"\0\0\x01[\x01\x21\x41\x61\x25\x45\x65]")


class NoKeyframeError(UserError):
    """It is normal to join a live video between two keyframes."""


class DecodedImage(NamedTuple):
    stamp_s: float
    header: Any
    image: Image


def header_of(message: Any) -> Any:
    if hasattr(message, "header"):
        return message.header
    return SimpleNamespace(stamp=message.timestamp, frame_id=message.frame_id)


def video_codec(message: Any) -> str | None:
    """FFmpeg's name for the decoder. None if the message is an image of its own."""
    is_packet = hasattr(message, "pts")
    text = (message.encoding if is_packet else getattr(message, "format", "")).lower()
    codec = next((name for name, pattern in _CODECS.items() if re.search(pattern, text)), None)
    if codec is None and (is_packet or hasattr(message, "timestamp")):
        return str(text.partition(";")[0] or "h264")
    return codec


class TopicDecoder:
    def __init__(self, topic: str) -> None:
        self.lost = 0
        """Packets that gave neither a frame nor an error, such as some before a keyframe."""
        self._to_bgr = ColourConverter(topic)
        self._video: tuple[str, av.VideoCodecContext] | None = None
        self._has_started = False
        self._numbers = itertools.count()
        self._pending: dict[int, tuple[float, Any]] = {}
        """The stamp and header of each packet whose frame is still in the decoder."""

    def decode(self, message: Any, stamp_s: float) -> list[DecodedImage]:
        """A video with B-frames gives each frame a few packets later. Raises a UserError."""
        if (codec := video_codec(message)) is None:
            return [DecodedImage(stamp_s, message.header, ros_images.decode_image(message))]
        if self._video is None or self._video[0] != codec:
            self._video, self._has_started = (codec, _new_decoder(codec)), False
        if not (data := bytes(message.data)):
            raise UserError("the video packet is empty")
        packet = av.Packet(data)
        packet.pts = number = next(self._numbers)
        try:
            frames = self._video[1].decode(packet)
        except av.FFmpegError:
            if codec == "h264" and data.startswith(b"\0\0") and not _H264_SLICE.search(data):
                return []  # Some encoders send their parameter sets in a message of their own.
            if not self._has_started:
                raise NoKeyframeError(
                    f"the {codec} packet comes before the first keyframe"
                ) from None
            raise UserError(f"the {codec} packet is damaged") from None
        self._pending[number] = stamp_s, header_of(message)
        self._forget_before(number - _MAX_PENDING)
        return self._images(frames, self._video[1])

    def flush(self) -> list[DecodedImage]:
        """The frames that are still in the decoder when a recording ends."""
        video, self._video = self._video, None
        try:
            return self._images(video[1].decode(None), video[1]) if video else []
        except av.FFmpegError:
            return []

    def _images(
        self, frames: list[av.VideoFrame], decoder: av.VideoCodecContext
    ) -> list[DecodedImage]:
        images = []
        for frame in frames:
            if frame.pts not in self._pending or not (self._has_started or frame.key_frame):
                continue
            self._has_started = True
            if frame.key_frame or not decoder.has_b_frames:
                self._forget_before(frame.pts)
            # Publishers stamp reordered packets either as captured or as sent. Both are right
            # if the frames take the stamps in order.
            earliest = min(self._pending, key=lambda number: self._pending[number][0])
            stamp_s, header = self._pending[earliest]
            self._pending[earliest] = self._pending[frame.pts]
            del self._pending[frame.pts]
            images.append(DecodedImage(stamp_s, header, np.ascontiguousarray(self._to_bgr(frame))))
        return images

    def _forget_before(self, number: int) -> None:
        kept = {each: pending for each, pending in self._pending.items() if each >= number}
        self.lost += len(self._pending) - len(kept)
        self._pending = kept


def _new_decoder(codec: str) -> av.VideoCodecContext:
    try:
        # FFmpeg's decoder called `av1` needs a graphics card.
        decoder = av.CodecContext.create("libdav1d" if codec == "av1" else codec, "r")
    except ValueError:
        decoder = None
    if not isinstance(decoder, av.VideoCodecContext):
        raise UserError(f"cannot decode the video codec {codec!r}; publish h264 or h265")
    decoder.thread_count = 1  # More would each hold a frame back.
    decoder.options = {"max_pixels": str(MAX_PIXELS)}
    return decoder
