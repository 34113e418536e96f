"""Conversions and limits that every kind of source shares."""

import io
import warnings
from contextlib import suppress

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from hoi_perception.arrays import Floats, Image, Ints
from hoi_perception.errors import UserError

MAX_PIXELS = 250_000_000
PIL.Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow warns at this size, and refuses at twice it.
warnings.simplefilter("ignore", PIL.Image.DecompressionBombWarning)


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
    """Zero, which depth cameras give for no reading, becomes NaN."""
    depth_m = np.multiply(raw, unit_m, dtype=np.float32)
    depth_m[raw == 0] = np.nan
    return depth_m


def decode_colour(encoded: NDArray[np.uint8], upright: bool = True) -> Image:
    """A JPEG, PNG or the like; `upright` by its EXIF tag, or else as it is stored."""
    as_stored = 0 if upright else cv2.IMREAD_IGNORE_ORIENTATION
    pixels = decode(encoded, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | as_stored)
    if pixels.dtype not in (np.uint8, np.uint16):
        raise UserError(f"holds {pixels.dtype} values, not 8-bit or 16-bit colour")
    return to_8_bits(pixels)


def decode_16_bits(encoded: NDArray[np.uint8]) -> Ints:
    pixels = decode(encoded)
    if pixels.dtype != np.uint16 or pixels.ndim != 2:
        raise UserError("is not depth, which has one channel of 16 bits")
    return pixels


def decode(encoded: NDArray[np.uint8], flags: int = cv2.IMREAD_UNCHANGED) -> Ints:
    """The error's text goes after the name of what was decoded."""
    if not encoded.size:
        raise UserError("is empty")
    try:
        # Pillow reads only the header, which OpenCV cannot. It knows fewer formats.
        with suppress(OSError, ValueError):
            PIL.Image.open(io.BytesIO(encoded.data))
        pixels = cv2.imdecode(encoded, flags)
    except (PIL.Image.DecompressionBombError, cv2.error):
        raise UserError(f"is too large: a picture may have {MAX_PIXELS:,} pixels") from None
    if pixels is None:
        raise UserError("is damaged, or not a picture in a known format")
    check_size(pixels.shape[1], pixels.shape[0])
    return np.asarray(pixels)
