"""Annotated videos and photos, drawn and encoded on a thread of their own."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from fractions import Fraction
from pathlib import Path
from urllib.parse import quote

import av
import cv2
import numpy as np

from hoi_bringup.running.recognition import Result
from hoi_perception.stages.overlay import draw
from hoi_perception.util.arrays import Image

_MAX_SIDE_PX = 1920
_MAX_WAITING = 6
_TICK_S = Fraction(1, 90_000)
_log = logging.getLogger(__name__)


class Overlays(AbstractContextManager["Overlays"]):
    """overlay.mp4 for one camera; photos, and the videos of several cameras, go in overlay/."""

    def __init__(self, out: Path, has_one_camera: bool) -> None:
        self.has_failed = False
        """A write failed, as on a full disk. The overlay ends there, and recognition goes on."""
        self._out, self._has_one_camera = out, has_one_camera
        self._videos: dict[str, _Video] = {}
        self._worker = ThreadPoolExecutor(1, "overlay")
        self._waiting: deque[Future[None]] = deque()

    def add(self, result: Result) -> None:
        if self.has_failed:
            return
        self._waiting.append(self._worker.submit(self._attempt, self._write, result))
        if len(self._waiting) > _MAX_WAITING:
            self._waiting.popleft().result()

    def end_videos(self) -> None:
        """The next frame starts a new file, so move these away first."""
        wait(self._waiting)
        while self._videos:
            self._attempt(self._videos.popitem()[1].close)

    def __exit__(self, *_: object) -> None:
        self._worker.shutdown()
        self.end_videos()
        for write in self._waiting:
            write.result()

    def _attempt(self, write: Callable[..., None], *arguments: object) -> None:
        try:
            write(*arguments)
        except OSError as error:
            if not self.has_failed:
                _log.warning("cannot write the overlay: %s; recognition goes on", error.strerror)
            self.has_failed = True

    def _write(self, result: Result) -> None:
        frame, camera = result.frame, quote(result.view.camera, safe=" ")
        image = draw(frame.image, result.view.interactions, _MAX_SIDE_PX)
        if frame.is_photo:
            name = frame.source if self._has_one_camera else f"{camera}-{frame.source}"
            path = self._in_folder(f"{name.removesuffix('.jpg')}.jpg")
            path.write_bytes(cv2.imencode(".jpg", image)[1].data)
            return
        if camera not in self._videos:
            path = (
                self._out / "overlay.mp4"
                if self._has_one_camera
                else self._in_folder(f"{camera}.mp4")
            )
            self._videos[camera] = _Video(path, image, frame.time_s)
        self._videos[camera].add(image, frame.time_s)

    def _in_folder(self, name: str) -> Path:
        (self._out / "overlay").mkdir(exist_ok=True)
        return self._out / "overlay" / name


class _Video:
    """H.264 that keeps each frame's own time, at the first image's size."""

    def __init__(self, path: Path, first: Image, start_s: float) -> None:
        self._container = av.open(str(path.absolute()), "w")
        options = {"preset": "ultrafast", "crf": "25", "threads": "1"}
        self._stream = self._container.add_stream("libx264", rate=30, options=options)
        self._size = tuple(
            side + side % 2 for side in first.shape[1::-1]
        )  # H.264 needs even sides.
        self._stream.width, self._stream.height = self._size
        self._stream.time_base = self._stream.codec_context.time_base = _TICK_S
        self._stream.codec_context.colorspace = 6  # BT.601, which is what OpenCV converts to.
        self._start_s, self._tick = start_s, -1

    def add(self, image: Image, time_s: float) -> None:
        sized = image if image.shape[1::-1] == self._size else cv2.resize(image, self._size)
        planes = np.asarray(cv2.cvtColor(sized, cv2.COLOR_BGR2YUV_I420), np.uint8)
        frame = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
        self._tick = max(self._tick + 1, round((time_s - self._start_s) / _TICK_S))
        frame.pts, frame.time_base = self._tick, _TICK_S
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._container:
            self._container.mux(self._stream.encode())
