"""Decoding a JPEG, PNG, HEIC or the like. Callers prefix errors with the image's name."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import cv2
import numpy as np
import PIL.ExifTags
import PIL.Image
import PIL.ImageOps
from numpy.typing import NDArray

from hoi_perception.sources.pixels import MAX_PIXELS, check_size, to_8_bits, tone_mapped
from hoi_perception.util.arrays import Image, Ints
from hoi_perception.util.errors import UserError

PIL.Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow warns at this size, and refuses at twice it.
# The libraries' warnings name no file, and concern only tags or errors that are reported here.
warnings.filterwarnings("ignore", module=r"PIL\.")
getattr(cv2.utils, "logging", cv2).setLogLevel(0)

_DAMAGED = "is damaged, or not an image in a known format"
_QUARTER_TURNS = (5, 6, 7, 8)
_PNG_BIT_DEPTH = 24
"""The byte offset of a PNG's bit depth."""


def decode_colour(encoded: NDArray[np.uint8], upright: bool = True) -> Image:
    """`upright` by its EXIF tag, or else as it is stored."""
    with _opened(io.BytesIO(encoded.data)) as opened:
        if _suits_pillow(opened, encoded):
            return _by_pillow(opened, upright)
        as_stored = 0 if upright else cv2.IMREAD_IGNORE_ORIENTATION
        pixels = _by_opencv(opened, encoded, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | as_stored)
    if pixels.dtype not in (np.uint8, np.uint16):
        raise UserError(f"holds {pixels.dtype} values, not 8-bit or 16-bit colour")
    return to_8_bits(pixels)


def decode_16_bits(encoded: NDArray[np.uint8]) -> Ints:
    with _opened(io.BytesIO(encoded.data)) as opened:
        pixels = _by_opencv(opened, encoded, cv2.IMREAD_UNCHANGED)
    if pixels.dtype != np.uint16 or pixels.ndim != 2:
        raise UserError("is not depth, which has one channel of 16 bits")
    return pixels


def decode_grey(encoded: NDArray[np.uint8]) -> tuple[Ints, NDArray[np.bool_]]:
    """Levels from 0 to 255, and where the image is opaque."""
    with _opened(io.BytesIO(encoded.data)) as opened:
        if opened.mode.startswith("I"):  # Pillow would clip 16 bits, not scale them.
            grey = np.rint(np.asarray(opened) / 257).astype(np.uint8)
            return grey, np.ones_like(grey, bool)
        pixels = np.asarray(opened.convert("RGBA").convert("LA"))
        return pixels[..., 0], pixels[..., 1] == 255


def upright_size(file: BinaryIO) -> tuple[int, int]:
    """Width and height, from the header alone."""
    with _opened(file) as opened:
        is_turned = opened.getexif().get(PIL.ExifTags.Base.Orientation) in _QUARTER_TURNS
        return (opened.height, opened.width) if is_turned else opened.size


@contextmanager
def _opened(file: BinaryIO) -> Iterator[PIL.Image.Image]:
    """Reads only the header, which OpenCV cannot, and explains what goes wrong in decoding."""
    if not (start := file.read(8)):
        raise UserError("is empty")
    if start.endswith(b"ftyp"):
        import pillow_heif  # Its codecs are large, and few images need them.

        pillow_heif.register_heif_opener()
    try:
        with PIL.Image.open(file) as opened:
            yield opened
    except PIL.Image.DecompressionBombError:
        raise UserError(f"is too large: an image may have {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, cv2.error):
        raise UserError(_DAMAGED) from None


def _suits_pillow(opened: PIL.Image.Image, encoded: NDArray[np.uint8]) -> bool:
    """OpenCV is faster, but it lacks these formats, ignores their EXIF or prints warnings."""
    if opened.format == "PNG":
        return bool(encoded[_PNG_BIT_DEPTH] <= 8)
    return opened.format in ("HEIF", "AVIF", "WEBP", "GIF")


def _by_pillow(opened: PIL.Image.Image, upright: bool) -> Image:
    if upright:
        PIL.ImageOps.exif_transpose(opened, in_place=True)
    image = cv2.cvtColor(np.asarray(opened.convert("RGB")), cv2.COLOR_RGB2BGR)
    transfer = opened.info.get("nclx_profile", {}).get("transfer_characteristics", 0)
    return tone_mapped(np.asarray(image, np.uint8), transfer)


def _by_opencv(opened: PIL.Image.Image, encoded: NDArray[np.uint8], flags: int) -> Ints:
    opened.verify()  # On a damaged PNG, libpng would print a line of its own.
    pixels = cv2.imdecode(encoded, flags)
    if pixels is None:
        raise UserError(_DAMAGED)
    check_size(pixels.shape[1], pixels.shape[0])
    return np.asarray(pixels)
