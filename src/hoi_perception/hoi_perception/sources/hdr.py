"""HDR pictures as an ordinary screen shows them, which is what the networks were trained on.

FFmpeg's own mapping takes seconds to set up, and either clips highlights or dims all the rest.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from hoi_perception.util.arrays import Floats, Image

PQ, HLG = 16, 18
"""Transfer characteristics, as videos and HEIF photos number them (ITU-T H.273)."""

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


def tone_mapped(image: Image, transfer: int) -> Image:
    """An image of any other `transfer` than PQ and HLG is returned as it is."""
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
