"""Conversions and limits that every kind of source shares."""

import cv2
import numpy as np

from hoi_perception.util.arrays import Floats, Image, Ints
from hoi_perception.util.errors import UserError

MAX_PIXELS = 250_000_000


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise UserError(f"a picture of {width}x{height} is outside 1 to {MAX_PIXELS:,} pixels")


def to_8_bits(pixels: Ints) -> Image:
    """Sensors put 10 or 12 bits into 16 unshifted, which at full scale would be nearly black."""
    if pixels.dtype.itemsize == 1:
        return pixels.astype(np.uint8, copy=False)
    brightest = int(pixels.max())
    white = next(top for top in (1023, 4095, 65535) if brightest <= top)
    return np.asarray(cv2.convertScaleAbs(pixels.astype(np.uint16), alpha=255 / white), np.uint8)


def to_metres(raw: Ints, unit_m: float = 0.001) -> Floats:
    """Zero and 65535, which depth cameras give for no reading and for too far, become NaN."""
    depth_m = np.multiply(raw, unit_m, dtype=np.float32)
    depth_m[(raw == 0) | (raw == 65535)] = np.nan
    return depth_m
