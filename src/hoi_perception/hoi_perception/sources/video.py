"""A video file, decoded by FFmpeg: every frame, upright, with the container's own stamps."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from hoi_perception.records import Frame
from hoi_perception.sources.pixels import check_size, to_8_bits, tone_mapped
from hoi_perception.sources.source import Source
from hoi_perception.util.arrays import Image
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import Timeline

_TEXT_FORMATS = ("tty", "bin", "xbin", "adf", "idf")  # FFmpeg would draw these as terminal art.
_BARE_FORMATS = ("h264", "hevc", "mjpeg", "mpjpeg", "jpeg_pipe")
"""Images with no container, and so with no stamps."""
_FFMPEGS_GUESS_HZ = 25
_SLACK_S = 0.75  # Sound may run on a little after the last image.
_DIGESTED_PACKETS = 8
_PIXELS_PER_THREAD, _MAX_THREADS = 1_500_000, 4
_NEARLY_SQUARE = 1.2
"""Pixel aspect ratios under this, such as PAL's, do not affect accuracy and are not corrected."""


def open_container(address: str, **options: Any) -> InputContainer:
    # Recorders write titles in their local code page.
    container: InputContainer = av.open(address, "r", metadata_errors="replace", **options)
    return container


class VideoSource(Source):
    def __init__(self, name: str, container: InputContainer, fps: float | None = None) -> None:
        """`fps` is the rate of a bare stream, over the one that it may state."""
        super().__init__(name)
        self._container = container
        self._stream = video_stream(container, name)
        self._stream.thread_type, self._stream.thread_count = "AUTO", _thread_count(self._stream)
        self._packets = container.demux(self._stream)
        self._is_bare = container.format.name in _BARE_FORMATS
        self.reads = ("fps",) if self._is_bare else ()
        self._rate_hz = fps or float(self._stream.guessed_rate or 30)
        if self._is_bare and not fps and self._rate_hz == _FFMPEGS_GUESS_HZ:
            self._warn_once("it has no timestamps, so 25 fps is assumed; give another with `fps`")
        self._duration_s = _duration_s(container, self._stream)
        self.frame_count = round(self._duration_s * (self._stream.average_rate or 0)) or None
        if (count := sum(not _is_cover(each) for each in container.streams.video)) > 1:
            size = f"{self._stream.width}x{self._stream.height}"
            self._warn_once(f"of its {count} video tracks, only the default one is read ({size})")
        with suppress(KeyError, ValueError):
            created = datetime.fromisoformat(container.metadata["creation_time"])
            self.start_stamp_s = created.timestamp()

    def content_digest(self) -> str:
        """Tells videos apart by their length and first frames, without fetching the rest."""
        first: list[av.Packet[av.VideoStream]] = []
        with suppress(av.FFmpegError):
            first += itertools.islice(self._packets, _DIGESTED_PACKETS)
        self._packets = itertools.chain(first, self._packets)
        lengths = f"{self._container.size} {self._duration_s}".encode()
        return hashlib.sha256(b"".join([lengths, *map(bytes, first)])).hexdigest()

    def _frames(self) -> Iterator[Frame]:
        timeline, end_s = Timeline(1 / self._rate_hz), 0.0
        shown = FrameConverter(self._stream, self.name)
        with self._container:
            for index, decoded in enumerate(self._decoded()):
                time_s = timeline.time_s(self._stamp_s(decoded))
                end_s = time_s + float(decoded.duration * (self._stream.time_base or 0))
                yield Frame(self.name, index, time_s, shown.deferred(decoded)())
        if 0 < end_s < self._duration_s - _SLACK_S:
            self._warn_once(f"was cut short: it holds {end_s:.1f} s of {self._duration_s:.1f} s")

    def _stamp_s(self, frame: av.VideoFrame) -> float | None:
        # AVI stores no time to show a frame at, and FFmpeg's guesses come out of order.
        ticks = frame.dts if self._container.format.name == "avi" else frame.pts
        if ticks is None or self._is_bare or not self._stream.time_base:
            return None
        return float(ticks * self._stream.time_base)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        try:
            for packet in self._packets:
                if packet.size:
                    yield from self._decode(packet)
        except av.FFmpegError as error:
            self._warn_once(f"cannot be read to its end: {error.strerror}")
        yield from self._decode(None)

    def _decode(self, packet: "av.Packet[av.VideoStream] | None") -> list[av.VideoFrame]:
        try:
            return self._stream.decode(packet)
        except av.FFmpegError:
            self._skip("a damaged frame")
            return []


def _duration_s(container: InputContainer, stream: av.VideoStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return max((container.duration or 0) - (container.start_time or 0), 0) / av.time_base


def _is_cover(stream: av.VideoStream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)


def video_stream(container: InputContainer, name: str) -> av.VideoStream:
    stream = container.streams.best("video")
    if (
        not isinstance(stream, av.VideoStream)
        or _is_cover(stream)
        or container.format.name in _TEXT_FORMATS
    ):
        raise UserError(f"{name} holds no video")
    if stream.codec_context is None:
        raise UserError(f"{name} is in a video format that cannot be decoded")
    if stream.width:
        check_size(stream.width, stream.height)
    return stream


def _thread_count(stream: av.VideoStream) -> int:
    """FFmpeg would start one for each core, and each holds frames: 290 MB at 4K on 16 cores."""
    wanted = 1 + stream.width * stream.height // _PIXELS_PER_THREAD
    return min(wanted, _MAX_THREADS, os.cpu_count() or 1)


class ColourConverter:
    """Makes decoded frames 8-bit BGR."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame, width: int | None = None) -> Image:
        if frame.format.name.startswith("gray16"):  # FFmpeg would keep only the upper 8 bits.
            levels = np.asarray(frame.to_ndarray(), np.uint16)
            frame = av.VideoFrame.from_ndarray(to_8_bits(levels), "gray")
        try:
            shown = self._reformatter.reformat(frame, width, format="bgr24", threads=1)
        except av.FFmpegError:
            raise UserError(
                f"{self._name} has a colour space that cannot be converted; export it as BT.709"
            ) from None
        return tone_mapped(np.asarray(shown.to_ndarray(), np.uint8), frame.color_trc)


class FrameConverter:
    """Makes one stream's frames upright 8-bit BGR with square pixels."""

    def __init__(self, stream: av.VideoStream, name: str) -> None:
        self._stream, self._to_bgr = stream, ColourConverter(name)
        self._stretches: dict[tuple[int, int], float] = {}
        self._display: list[int] | None = None

    def deferred(self, frame: av.VideoFrame) -> Callable[[], Image]:
        """Call it as soon as the frame is decoded. Its result does the work, on any thread."""
        size = frame.width, frame.height
        if size not in self._stretches:
            # The container describes the first size only.
            stated = self._stream.codec_context if self._stretches else self._stream
            aspect = float(stated.sample_aspect_ratio or 1)
            self._stretches[size] = aspect if _NEARLY_SQUARE < max(aspect, 1 / aspect) <= 4 else 1
        return partial(self._converted, frame, round(frame.width * self._stretches[size]))

    def _converted(self, frame: av.VideoFrame, width: int) -> Image:
        if self._display is None:
            matrix = frame.side_data.get("DISPLAYMATRIX")
            self._display = (
                np.frombuffer(matrix, np.int32)[:5].tolist() if matrix else [1, 0, 0, 0, 1]
            )
        pixels: Any = self._to_bgr(frame, width)
        # A stored pixel (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = self._display
        if abs(b) > abs(a):
            pixels, a, d = cv2.transpose(pixels), c, b
        if a < 0 or d < 0:
            pixels = cv2.flip(pixels, -1 if a < 0 and d < 0 else int(a < 0))
        return np.ascontiguousarray(pixels, np.uint8)
