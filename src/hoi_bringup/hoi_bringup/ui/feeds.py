"""The newest message of each topic that the page reads. The node subscribes only on demand."""

import math
import time
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Generic, TypeVar

from hoi_bringup.doctor.checks import Finding
from hoi_mapping.floor.grid import Raster
from hoi_mapping.records import People
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.records import Interactions, PairFeatures
from hoi_perception.util.arrays import Image
from hoi_perception.util.errors import UserError, unknown_name

Json = dict[str, Any]
Value = TypeVar("Value")

STALE_S = 5.0
_LINGER_S = 2.0
_CONNECTING_S = 1.5
_PATIENCE_S = 15.0


class Feed(Generic[Value]):
    """Reading it says that it is wanted. Messages that nobody reads are never decoded."""

    def __init__(self) -> None:
        self._newest: tuple[float, Callable[[], Value]] | None = None
        self._first_read_s = self._last_read_s = -math.inf

    @property
    def is_wanted(self) -> bool:
        return time.monotonic() - self._last_read_s < _LINGER_S

    @property
    def is_connecting(self) -> bool:
        return self._newest is None and time.monotonic() - self._first_read_s < _CONNECTING_S

    def put(self, decode: Callable[[], Value]) -> None:
        self._newest = time.monotonic(), cache(decode)

    def clear(self) -> None:
        self._newest = None

    def latest(self) -> Value | None:
        now_s, newest = time.monotonic(), self._newest
        if not self.is_wanted:
            self._first_read_s = now_s
        self._last_read_s = now_s
        return newest[1]() if newest and now_s - newest[0] < STALE_S else None

    def wait(self, what: str) -> Value:
        deadline_s = time.monotonic() + _PATIENCE_S
        while (value := self.latest()) is None:
            if time.monotonic() > deadline_s:
                raise UserError(f"nothing comes from {what}; Health says why")
            time.sleep(0.05)
        return value


class CameraFeeds:
    def __init__(self) -> None:
        self.preview = Feed[bytes]()
        """A JPEG."""
        self.still = Feed[Image]()
        self.features = Feed[PairFeatures]()
        self.interactions = Feed[Interactions]()
        self.intrinsics: Intrinsics | None = None


class Feeds:
    def __init__(self, cameras: Iterable[str], robots: Iterable[str]) -> None:
        self.cameras = {name: CameraFeeds() for name in cameras}
        self.people = Feed[People]()
        self.robots = {namespace: Feed[Json]() for namespace in robots}
        self.floor: Raster | None = None
        self.revision = 0
        """Counts the changes of `floor` and of the cameras' intrinsics."""
        self.health: Callable[[], list[Finding]] = list

    def camera(self, name: str) -> CameraFeeds:
        if name not in self.cameras:
            raise UserError(unknown_name("camera", name, self.cameras))
        return self.cameras[name]

    @property
    def is_connecting(self) -> bool:
        feeds: list[Feed[Any]] = [self.people, *self.robots.values()]
        feeds += [each.interactions for each in self.cameras.values()]
        return any(each.is_connecting for each in feeds)
