"""When and where the detector looks: where the tracker asks, and seldom of its own accord."""

import math
from collections import deque

import numpy as np

from hoi_perception.records import WHOLE, DetectionRequest, Frame
from hoi_perception.settings import DetectionSettings
from hoi_perception.util.arrays import Floats

HEARTBEAT_S = 5.0
"""The whole image is searched this often, even if nothing changes."""
FIRST_TILE_INTERVAL_S, TILE_INTERVAL_S = 0.1, 8.0
"""Tiles find small people who were there from the start. Later ones are found as they move."""
MIN_TILE_SHRINK = 2.0
"""An image that the detector shrinks less than this has no detail for tiles to add."""
TILE_OVERLAP = 0.25


class DetectionSchedule:
    def __init__(self, settings: DetectionSettings) -> None:
        self.rest_s = 0.0
        """The least time between two searches."""
        self._settings = settings
        self._asked: deque[DetectionRequest] = deque(maxlen=1)
        self._size = (0, 0)
        self._frame_s = self._searched_s = self._whole_s = self._tile_s = -math.inf
        self._tiles: list[Floats] = []
        self._tiles_done = 0

    def request(self, request: DetectionRequest) -> None:
        """From any thread."""
        self._asked.append(request)

    def next(self, frame: Frame) -> DetectionRequest | None:
        gap_s, self._frame_s = frame.time_s - self._frame_s, frame.time_s
        is_new_scene = frame.is_photo or gap_s < 0 or frame.size != self._size
        if is_new_scene:
            self._size, self._tile_s, self._tiles_done = frame.size, frame.time_s, 0
            self._tiles = tiles(frame.size, self._settings.detector_pixels)
        elif frame.time_s - self._searched_s < self.rest_s:
            return None
        request = self._asked.popleft() if self._asked else None
        # With frames this far apart, the tracker's request would always come a frame too late.
        is_sparse = self._settings.every_frame or gap_s >= self._settings.keyframe_interval_s
        if is_new_scene or frame.time_s - self._whole_s >= HEARTBEAT_S:
            request = WHOLE
        request = request or self._due_tile(frame.time_s) or (WHOLE if is_sparse else None)
        if request:
            self._searched_s = frame.time_s
            if request.region_xyxy is None:
                self._whole_s = frame.time_s
        return request

    def _due_tile(self, time_s: float) -> DetectionRequest | None:
        is_first_pass = self._tiles_done < len(self._tiles)
        interval_s = FIRST_TILE_INTERVAL_S if is_first_pass else TILE_INTERVAL_S
        if not self._tiles or time_s - self._tile_s < interval_s:
            return None
        self._tile_s, self._tiles_done = time_s, self._tiles_done + 1
        return DetectionRequest(self._tiles[self._tiles_done % len(self._tiles)])


def tiles(size: tuple[int, int], detector_pixels: int) -> list[Floats]:
    """Overlapping parts of a large image, in which people look two to four times larger."""
    shrink = math.sqrt(size[0] * size[1] / detector_pixels)
    if shrink < MIN_TILE_SHRINK:
        return []
    count = min(math.ceil(shrink), 5)
    share = 1 / (count - (count - 1) * TILE_OVERLAP)
    starts = np.linspace(0, 1 - share, count)
    return [np.array([x, y, x + share, y + share]) * (size * 2) for y in starts for x in starts]
