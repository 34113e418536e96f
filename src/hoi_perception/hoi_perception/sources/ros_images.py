"""The one decoder of ROS `Image` and `CompressedImage` messages, from rclpy or from a bag.

A message that cannot be decoded raises a UserError that names the cause.
"""

import io
import struct
import zlib
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import zstandard
from numpy.typing import NDArray

from hoi_perception.sources import image_files, pixels
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError

_BAYER = {
    "rggb": cv2.COLOR_BayerBG2BGR,  # OpenCV names a pattern by its second row and column.
    "bggr": cv2.COLOR_BayerRG2BGR,
    "gbrg": cv2.COLOR_BayerGR2BGR,
    "grbg": cv2.COLOR_BayerGB2BGR,
}
_LAYOUTS: dict[str, tuple[int, int | None]] = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    **{f"bayer_{pattern}": (1, code) for pattern, code in _BAYER.items()},
}
_COLOUR: dict[str, tuple[str, int, int | None]] = {
    **{f"{name}8": ("u1", *layout) for name, layout in _LAYOUTS.items()},
    **{f"{name}16": ("u2", *layout) for name, layout in _LAYOUTS.items()},
    **dict.fromkeys(("uyvy", "yuv422"), ("u1", 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), ("u1", 2, cv2.COLOR_YUV2BGR_YUY2)),
    "8uc1": ("u1", *_LAYOUTS["mono"]),
    "8uc3": ("u1", *_LAYOUTS["bgr"]),
    "8uc4": ("u1", *_LAYOUTS["bgra"]),
}
"""An encoding's element type, channels, and conversion to BGR."""
_HALF_CHROMA = {"nv21": cv2.COLOR_YUV2BGR_NV21, "nv12": cv2.COLOR_YUV2BGR_NV12}
_METRES = {"32fc1": "f4", "64fc1": "f8"}
_DEPTH_HEADER = struct.Struct("<iff")
_ZSTD_HEADER = struct.Struct("<II?II")
"""Height, width, is_bigendian, step, and the length of the encoding that follows."""
_MAX_BYTES_PER_PIXEL = 16


def encoding_of(message: Any) -> str:
    """In lower case. For a compressed message, the encoding that it had before compression."""
    text = message.format if _is_compressed(message) else message.encoding
    if text == "zstd":
        text = _zstd_parts(message)[0].encoding
    return str(text.partition(";")[0].strip().lower())


def is_depth(message: Any) -> bool:
    return encoding_of(message) in ("16uc1", *_METRES) or _has_depth_header(message)


def decode_image(message: Any) -> Image:
    """The result may share the message's memory."""
    message = _without_zstd(message)
    encoding = encoding_of(message)
    if is_depth(message):
        raise UserError(f"{encoding.upper()} is a depth image; give a colour topic as the image")
    try:
        if _is_compressed(message):
            return _compressed_colour(message, encoding)
        return _raw_colour(message, encoding)
    except cv2.error:
        raise UserError(f"the image's size is not possible for {encoding}") from None


def decode_depth(message: Any) -> Floats:
    """Metres along z, with NaN where there is no reading. The encoding gives the unit."""
    message = _without_zstd(message)
    encoding = encoding_of(message)
    if _is_compressed(message):
        return _compressed_depth(message, encoding)
    if encoding in ("16uc1", "mono16"):
        return pixels.to_metres(_rows(message, "u2", 1)[..., 0])
    if encoding in _METRES:
        depth_m = _rows(message, _METRES[encoding], 1)[..., 0]
        return _valid_depths(depth_m.astype(np.float32, copy=False))
    raise UserError(f"depth must be 16UC1, mono16, 32FC1 or 64FC1, not {message.encoding!r}")


def _is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def _has_depth_header(message: Any) -> bool:
    return _is_compressed(message) and "compressedDepth" in message.format


def _zstd_parts(message: Any) -> tuple[SimpleNamespace, memoryview]:
    """The fields of the `Image` that zstd_image_transport packed, and its packed pixels."""
    data = memoryview(message.data)
    header = bytes(data[: _ZSTD_HEADER.size]).ljust(_ZSTD_HEADER.size, b"\0")
    height, width, is_bigendian, step, length = _ZSTD_HEADER.unpack(header)
    encoding = bytes(data[_ZSTD_HEADER.size :][: min(length, 64)]).decode(errors="replace")
    image = SimpleNamespace(
        height=height, width=width, is_bigendian=is_bigendian, step=step, encoding=encoding
    )
    return image, data[_ZSTD_HEADER.size + length :]


def _without_zstd(message: Any) -> Any:
    if getattr(message, "format", "") != "zstd":
        return message
    image, packed = _zstd_parts(message)
    pixels.check_size(image.width, image.height)
    limit = image.height * image.width * _MAX_BYTES_PER_PIXEL
    try:
        if packed[:4] == zstandard.FRAME_HEADER:
            image.data = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(packed)).read(limit)
        else:  # Jazzy's plugin writes gzip, despite its name.
            image.data = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(packed, limit)
    except (zlib.error, zstandard.ZstdError):
        raise UserError("the compressed image ('zstd') is damaged") from None
    return image


def _raw_colour(message: Any, encoding: str) -> Image:
    if encoding in _HALF_CHROMA:
        planes = _rows(message, "u1", 1, message.height * 3 // 2)
        return np.asarray(cv2.cvtColor(planes, _HALF_CHROMA[encoding]), np.uint8)
    if encoding == "nv24":
        return _nv24(message)
    if encoding not in _COLOUR:
        raise UserError(f"cannot decode the encoding {message.encoding!r}; publish rgb8 or bgr8")
    element, channels, conversion = _COLOUR[encoding]
    if channels == 2 and message.width % 2:  # Two pixels share their colour.
        raise UserError(f"the image's size is not possible for {encoding}: its width is odd")
    image = pixels.to_8_bits(_rows(message, element, channels))
    return image if conversion is None else np.asarray(cv2.cvtColor(image, conversion), np.uint8)


def _nv24(message: Any) -> Image:
    height, width = message.height, message.width
    planes = _padded_rows(message, height * 3, width)
    luma = planes[:height, :width]
    uv = planes[height:].reshape(height, -1, 2)[:, :width]  # A row of chroma is two steps long.
    # OpenCV converts studio-range YUV only with shared chroma, so each pixel goes in twice.
    pairs = np.dstack([luma, uv[..., 0], luma, uv[..., 1]]).reshape(height, -1, 2)
    return np.ascontiguousarray(cv2.cvtColor(pairs, cv2.COLOR_YUV2BGR_YUY2)[:, ::2], np.uint8)


def _rows(message: Any, element: str, channels: int, rows: int | None = None) -> NDArray[Any]:
    """(rows, width, channels), without padding and in this machine's byte order."""
    stored = np.dtype((">" if message.is_bigendian else "<") + element)
    rows, row_bytes = rows or message.height, message.width * channels * stored.itemsize
    packed = np.ascontiguousarray(_padded_rows(message, rows, row_bytes)[:, :row_bytes])
    return packed.view(stored).astype(element, copy=False).reshape(rows, message.width, channels)


def _padded_rows(message: Any, rows: int, row_bytes: int) -> NDArray[np.uint8]:
    pixels.check_size(message.width, message.height)
    data, step = np.frombuffer(message.data, np.uint8), message.step
    if data.size == rows * row_bytes:
        step = row_bytes  # The data leaves no room for padding, whatever the driver put in `step`.
    if step < row_bytes or data.size < rows * step:
        raise UserError(
            f"{data.size} bytes with a step of {step} do not make a"
            f" {message.width}x{message.height} {message.encoding} image"
        )
    return data[: rows * step].reshape(rows, step)


def _compressed_colour(message: Any, encoding: str) -> Image:
    try:
        # A CameraInfo describes the pixels as they are stored.
        image = image_files.decode_colour(np.frombuffer(message.data, np.uint8), upright=False)
    except UserError as error:
        raise UserError(f"the compressed image ({message.format!r}) {error}") from None
    # Colour is stored as BGR whatever it was before, but a Bayer mosaic is stored as it came.
    if encoding.startswith("bayer") and encoding in _COLOUR and "bgr8" not in message.format:
        return np.asarray(cv2.cvtColor(image[..., 0], _BAYER[encoding[6:10]]), np.uint8)
    return image


def _compressed_depth(message: Any, encoding: str) -> Floats:
    if "rvl" in message.format:
        raise UserError(
            "compressedDepth in RVL is not supported; set the transport's format to png"
        )
    data = np.frombuffer(message.data, np.uint8)
    try:
        raw = image_files.decode_16_bits(data[_DEPTH_HEADER.size * _has_depth_header(message) :])
    except UserError as error:
        raise UserError(f"the compressed depth image ({message.format!r}) {error}") from None
    if encoding not in _METRES:
        return pixels.to_metres(raw)
    if not _has_depth_header(message):
        raise UserError(f"{message.format!r} has lost its scale; use the compressedDepth topic")
    _, scale, offset = _DEPTH_HEADER.unpack_from(data.data)
    with np.errstate(divide="ignore", invalid="ignore"):
        return _valid_depths(scale / (pixels.to_metres(raw, 1.0) - offset))


def _valid_depths(depth_m: Floats) -> Floats:
    return np.where(np.isfinite(depth_m) & (depth_m > 0), depth_m, np.float32(np.nan))
