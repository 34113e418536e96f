"""Pixel conversions that all sources share: bit depth, depth units and HDR tone mapping."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from hoi_perception.util.arrays import Floats, Image, Ints
from hoi_perception.util.errors import UserError

MAX_PIXELS = 250_000_000
PQ, HLG = 16, 18
"""Transfer characteristics, as videos and HEIF photos number them (ITU-T H.273)."""

_SAMPLES = 10_000
_SATURATED = 0xFF00
_GLARE_SHARE, _HOT_SHARE = 0.2, 0.01

_WHITE_NITS = 203  # Paper or a white shirt (ITU-R BT.2408).
_PEAK_NITS = 1000
_KNEE = 0.6
"""The share of white up to which light is kept as it is. Brighter light shares the rest."""
_GAMMA = 2.4
_TOP = 65535
_BT709_FROM_BT2020_BGR = np.array(
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]]
)
_STRIP_ROWS = 32  # Keeps the steps' results in the processor's cache.


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise UserError(f"an image of {width}x{height} is outside 1 to {MAX_PIXELS:,} pixels")


def to_8_bits(pixels: Ints) -> Image:
    """Sensors put 10 to 14 bits into 16 unshifted, which at full scale would be nearly black."""
    if pixels.dtype.itemsize == 1:
        return pixels.astype(np.uint8, copy=False)
    # Hot pixels, a lamp or a reflector must not set the scale. An odd step samples every channel.
    levels = pixels.ravel()[:: 6 * (pixels.size // _SAMPLES // 6) + 1]
    unsaturated = levels[levels < _SATURATED]
    is_glare = unsaturated.size >= (1 - _GLARE_SHARE) * levels.size
    bright = np.quantile(unsaturated if is_glare else levels, 1 - _HOT_SHARE)
    white = next(top for top in (1023, 4095, 16383, _TOP) if bright <= top)
    return np.asarray(cv2.convertScaleAbs(pixels.astype(np.uint16), alpha=255 / white), np.uint8)


def to_metres(raw: Ints, unit_m: float = 0.001) -> Floats:
    """Zero and 65535, which depth cameras give for no reading and for too far, become NaN."""
    depth_m = np.multiply(raw, unit_m, dtype=np.float32)
    depth_m[(raw == 0) | (raw == 65535)] = np.nan
    return depth_m


def tone_mapped(image: Image, transfer: int) -> Image:
    """PQ or HLG as an SDR screen shows it. FFmpeg's own mapping is slow to start, and clips."""
    if transfer not in (PQ, HLG):
        return image
    shown = np.empty_like(image)
    for top in range(0, len(image), _STRIP_ROWS):
        rows = slice(top, top + _STRIP_ROWS)
        light = cv2.transform(
            cv2.LUT(image[rows], _light_of_level(transfer)), _BT709_FROM_BT2020_BGR
        )
        _level_of_light().take(np.asarray(light, np.uint16), out=shown[rows], mode="clip")
    return shown


@cache
def _light_of_level(transfer: int) -> NDArray[np.uint16]:
    nits = (_pq_nits if transfer == PQ else _hlg_nits)(np.linspace(0, 1, 256))
    return np.asarray(np.rint(np.minimum(nits / _PEAK_NITS, 1) * _TOP), np.uint16)


@cache
def _level_of_light() -> NDArray[np.uint8]:
    light = np.linspace(0, _PEAK_NITS / _WHITE_NITS, _TOP + 1)
    excess = np.maximum(light - _KNEE, 0)
    shown = light - excess + excess / (1 + excess / (1 - _KNEE))
    return np.rint(255 * shown ** (1 / _GAMMA)).astype(np.uint8)


def _pq_nits(signal: Floats) -> Floats:
    """ITU-R BT.2100, table 4."""
    power = signal ** (1 / 78.84375)
    share = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return np.asarray(10_000 * share ** (1 / 0.1593017578125))


def _hlg_nits(signal: Floats) -> Floats:
    """ITU-R BT.2100, table 5, with the screen's gamma applied to each channel."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.asarray(_PEAK_NITS * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2)
