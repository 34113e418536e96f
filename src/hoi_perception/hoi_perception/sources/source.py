"""What every source of frames offers."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import Frame
from hoi_perception.util.errors import UserError

_log = logging.getLogger(__name__)


class Source(ABC):
    """Iterate over it once. A file's times count from 0; a live source's are Unix times."""

    is_live = False
    topic = ""
    """The image topic, in a bag."""
    map_frame = "map"
    """The TF frame of the poses that `take_pose` gives."""
    reads: tuple[str, ...] = ()
    """Which of the settings `topic`, `depth` and `fps` mean something to this kind of source."""
    has_exact_start = False
    """`start_stamp_s` is good enough to line this recording up with another."""

    def __init__(self, name: str) -> None:
        self.name = name
        """Safe to show: it holds no password."""
        self.frame_count: int | None = None
        """How many frames to expect, where that is known."""
        self.start_stamp_s: float | None = None
        """Unix time of the first frame of a recording that states it."""
        self.is_photos = False
        """Its frames are unrelated to each other."""
        self.part = ""
        """Tells recordings apart where local files do not: a bag's topic, a download's digest."""
        self.intrinsics: Intrinsics | None = None
        """The calibration that frames are given, fitted to their size."""
        self.skipped = 0
        """Frames that could not be read."""
        self.dropped = 0
        """Live frames that a newer one replaced before they were taken."""
        self.connection_error: str | None = None
        """Why a live source is not connected."""
        self._closed = threading.Event()
        self._warned: set[str] = set()

    @property
    def problem(self) -> str | None:
        """Why a live source gives no frames at present."""
        return None

    def take_pose(self, frame: Frame) -> Transform | None:
        """The camera's pose at one of its frames, for a source that knows. Ask once a frame."""
        return None

    def __iter__(self) -> Iterator[Frame]:
        is_empty = True
        for frame in self._frames():
            if self._closed.is_set():
                return
            is_empty = False
            if frame.depth_m is not None and not (self.intrinsics or frame.intrinsics):
                self._warn_once("its depth is not used: that needs the camera's `calibration`")
            yield (
                replace(frame, intrinsics=self._intrinsics_for(frame, self.intrinsics))
                if self.intrinsics
                else frame
            )
        if is_empty and not self._closed.is_set():
            raise UserError(f"{self.name} holds no frame that can be read")

    @abstractmethod
    def _frames(self) -> Iterator[Frame]: ...

    def close(self) -> None:
        """Ends the iteration. Any thread may call it."""
        self._closed.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _skip(self, cause: str, kind: str | None = None) -> None:
        self.skipped += 1
        self._warn_once(f"skipped {cause}", kind)

    def _intrinsics_for(self, frame: Frame, intrinsics: Intrinsics) -> Intrinsics | None:
        fitted, note = intrinsics.for_size_with_warning(frame.size)
        if note:
            self._warn_once(note)
        return fitted

    def _warn_once(self, message: str, kind: str | None = None) -> None:
        """Messages of one `kind` count as the same."""
        if (kind or message) not in self._warned:
            self._warned.add(kind or message)
            _log.warning("%s: %s", self.name, message)
