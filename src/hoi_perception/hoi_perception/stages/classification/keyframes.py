"""When PAIN runs: often while the image changes, seldom while it does not."""

import cv2
import numpy as np

from hoi_perception.records import Frame
from hoi_perception.settings import KeyframeSettings
from hoi_perception.stages.tracking.scene import CHANGED_LEVELS, thumbnail_of
from hoi_perception.util.arrays import Image

STILL_INTERVAL_S = 2.0
"""Someone who reads or types barely moves, so a static scene gets keyframes too."""


class KeyframeRule:
    def __init__(self, settings: KeyframeSettings) -> None:
        self.interval_s = settings.keyframe_interval_s
        self._every_frame = settings.every_frame
        self._time_s = -np.inf
        self._last_frame_s = -np.inf
        self._size = (0, 0)
        self._thumbnail: Image | None = None
        self._was_changing = True

    def accepts(self, frame: Frame) -> bool:
        """Whether to run on `frame`, which then counts as the last keyframe."""
        if self._every_frame:
            return True
        elapsed_s = frame.time_s - self._time_s
        went_back, self._last_frame_s = frame.time_s < self._last_frame_s, frame.time_s
        is_new_scene = frame.is_photo or went_back or frame.size != self._size
        if elapsed_s < self.interval_s and not is_new_scene:
            return False
        thumbnail = thumbnail_of(frame.image)
        is_changing = (
            is_new_scene
            or self._thumbnail is None
            or cv2.norm(thumbnail, self._thumbnail, cv2.NORM_INF) > CHANGED_LEVELS
        )
        # One more keyframe after the last change confirms that whoever left is gone.
        if not (is_changing or self._was_changing or elapsed_s >= STILL_INTERVAL_S):
            return False
        self._time_s, self._size, self._thumbnail = frame.time_s, frame.size, thumbnail
        self._was_changing = is_changing
        return True
