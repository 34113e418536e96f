"""A network camera: RTSP, MJPEG over HTTP, or whatever else FFmpeg can open by URL."""

import re
import time
from collections.abc import Iterator

import av
from av.container import InputContainer

from hoi_perception.sources.live import STALL_S, Capture, LiveSource, UnreachableError
from hoi_perception.sources.source import Source
from hoi_perception.sources.video import FrameConverter, VideoSource, open_container, video_stream
from hoi_perception.util.addresses import name_of
from hoi_perception.util.errors import UserError

_CONNECT_S = 8.0
# UDP loses pieces of large frames. FFmpeg's own 5 s of probing would come before the first frame.
_OPTIONS = {"rtsp_flags": "prefer_tcp", "analyzeduration": "500000", "fpsprobesize": "0"}


class StreamSource(LiveSource):
    def __init__(self, url: str) -> None:
        super().__init__(name_of(url))
        self._url = url

    def connected(self) -> Source:
        """A file served over HTTP has an end, and is read as a file: whole, and once."""
        container = _open(self._url)
        if self._url.lower().startswith("http") and container.duration:
            file = VideoSource(self.name, container)
            file.part = file.content_digest()  # The URL may hold secrets, even when hashed.
            return file
        self._first_connection = self._captures(container, video_stream(container, self.name))
        return self

    def _connect(self) -> Iterator[Capture]:
        container = _open(self._url)
        return self._captures(container, video_stream(container, self.name))

    def _captures(self, container: InputContainer, stream: av.VideoStream) -> Iterator[Capture]:
        shown, asked_s = FrameConverter(stream, self.name), time.monotonic()
        try:
            with container:
                for packet in container.demux(stream):
                    if time.monotonic() - asked_s >= STALL_S:
                        return  # At its timeout, FFmpeg hands over a stale frame that it held back.
                    try:
                        yield from (Capture(shown.deferred(frame)) for frame in packet.decode())
                    except av.InvalidDataError:
                        self._skip("a damaged frame")
                    asked_s = time.monotonic()
        except av.FFmpegError as error:
            raise _explain(self._url, error) from None


def _open(url: str) -> InputContainer:
    try:
        return open_container(url, options=_OPTIONS, timeout=(_CONNECT_S, STALL_S))
    except av.FFmpegError as error:
        raise _explain(url, error) from None


def _explain(url: str, error: av.FFmpegError) -> UserError:
    """FFmpeg's own message repeats the URL, password and all."""
    cause = "no answer in time" if isinstance(error, av.ExitError) else error.strerror
    what = f"{name_of(url)} cannot be read: {cause}"
    if isinstance(error, av.HTTPUnauthorizedError) or re.search(r"://[^/]*:.*[/?#].*@", url):
        escapes = "in a password, write / as %2F, ? as %3F and # as %23"
        return UserError(f"{what}; check the login; {escapes}")
    return UnreachableError(f"{what}; check the address, and that the camera is on")
