"""A camera on this machine, through Video4Linux."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from hoi_perception.sources.live import Capture, LiveSource, UnreachableError
from hoi_perception.util.errors import UserError


class CameraSource(LiveSource):
    def __init__(self, index_or_device: str) -> None:
        is_index = index_or_device.isdigit()
        self._device = Path(f"/dev/video{int(index_or_device)}" if is_index else index_or_device)
        super().__init__(str(self._device))

    def _connect(self) -> Iterator[Capture]:
        if not self._device.exists():
            present = ", ".join(sorted(map(str, Path("/dev").glob("video*")))) or "none"
            raise UnreachableError(f"there is no camera {self._device} (cameras here: {present})")
        if not os.access(self._device, os.R_OK | os.W_OK):
            raise UserError(f"no permission to use camera {self._device}; join the group `video`")
        capture = cv2.VideoCapture(str(self._device), cv2.CAP_V4L2)
        if not capture.grab():
            capture.release()
            raise UnreachableError(
                f"camera {self._device} gives no image; is another program using it?"
            )
        return _captures(capture)


def _captures(capture: cv2.VideoCapture) -> Iterator[Capture]:
    try:
        while (image := capture.read()[1]) is not None:
            yield Capture(partial(np.asarray, image, np.uint8))
    finally:
        capture.release()
