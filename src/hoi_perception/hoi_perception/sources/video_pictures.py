"""A video stream's decoded frames as a player would show them."""

from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from hoi_perception.arrays import Image
from hoi_perception.errors import UserError
from hoi_perception.sources.hdr import tone_mapped

_NEARLY_SQUARE = 1.2
"""Pixels that are less oblong, such as PAL's, cost nothing in accuracy and are left as stored."""


class ShownPictures:
    """Makes one stream's frames upright 8-bit BGR with square pixels."""

    def __init__(self, stream: av.VideoStream, name: str) -> None:
        self._name = name
        aspect = float(stream.sample_aspect_ratio or 1)
        self._stretch = aspect if _NEARLY_SQUARE < max(aspect, 1 / aspect) <= 4 else 1
        self._reformatter = VideoReformatter()
        self._display: list[int] | None = None

    def __call__(self, frame: av.VideoFrame) -> Image:
        if self._display is None:
            matrix = frame.side_data.get("DISPLAYMATRIX")
            self._display = (
                np.frombuffer(matrix, np.int32)[:5].tolist() if matrix else [1, 0, 0, 0, 1]
            )
        width = round(frame.width * self._stretch)
        try:
            shown = self._reformatter.reformat(frame, width, format="bgr24", threads=1)
        except av.FFmpegError:
            raise UserError(
                f"{self._name} has a colour space that cannot be converted; export it as BT.709"
            ) from None
        pixels: Any = tone_mapped(np.asarray(shown.to_ndarray(), np.uint8), frame.color_trc)
        # A stored pixel (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = self._display
        if abs(b) > abs(a):
            pixels, a, d = cv2.transpose(pixels), c, b
        if a < 0 or d < 0:
            pixels = cv2.flip(pixels, -1 if a < 0 and d < 0 else int(a < 0))
        return np.ascontiguousarray(pixels, np.uint8)
