import io
import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from bag_writing import compressed_image, raw_image
from hoi_perception.sources.ros_images import decode_depth, decode_image
from hoi_perception.util.errors import UserError

PATCHES = np.array([(0, 0, 255), (0, 255, 0), (255, 0, 0), (90, 140, 200)], np.uint8)
CHART = PATCHES[None].repeat(16, axis=0).repeat(16, axis=1)
B, G, R = CHART.transpose(2, 0, 1).astype(float)
# BT.601, studio range.
Y = np.rint(16 + 0.257 * R + 0.504 * G + 0.098 * B).astype(np.uint8)
U = np.rint(128 - 0.148 * R - 0.291 * G + 0.439 * B).astype(np.uint8)
V = np.rint(128 + 0.439 * R - 0.368 * G - 0.071 * B).astype(np.uint8)
UV = np.where(np.arange(64) % 2, V, U)
VU = np.where(np.arange(64) % 2, U, V)
OPAQUE = np.full_like(Y, 255)
DEPTH_M = np.array([[0.5, 1.234], [np.nan, 6.0]], np.float32)
MILLIMETRES = np.array([[500, 1234], [0, 6000]], np.uint16)


def mosaic(pattern):
    pixels = np.empty_like(Y)
    for place, colour in enumerate(pattern):
        row, column = divmod(place, 2)
        pixels[row::2, column::2] = CHART[row::2, column::2, "bgr".index(colour)]
    return pixels


def assert_is_chart(image):
    assert (image.shape, image.dtype) == (CHART.shape, np.uint8)
    np.testing.assert_allclose(image[8, 8::16], PATCHES, atol=4)


ENCODED = {
    "bgr8": CHART,
    "8UC3": CHART,
    "rgb8": CHART[..., ::-1],
    "bgra8": np.dstack([CHART, OPAQUE]),
    "rgba8": np.dstack([CHART[..., ::-1], OPAQUE]),
    "rgb16": (CHART[..., ::-1].astype(int) * 256).astype(">u2"),
    **dict.fromkeys(("yuv422", "uyvy"), np.dstack([UV, Y])),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), np.dstack([Y, UV])),
    **{f"bayer_{pattern}8": mosaic(pattern) for pattern in ("rggb", "bggr", "gbrg", "grbg")},
    "bayer_rggb16": mosaic("rggb").astype(np.uint16) * 16,
}


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", ENCODED)
def test_every_colour_encoding_gives_the_chart(encoding, padding):
    assert_is_chart(decode_image(raw_image(ENCODED[encoding], encoding, padding=padding)))


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize(
    ("encoding", "chroma"),
    [("nv21", VU[::2]), ("nv12", UV[::2]), ("nv24", np.dstack([U, V]).reshape(16, 128))],
)
def test_planar_encodings(encoding, chroma, padding):
    luma = raw_image(Y, encoding, padding=padding)
    data = np.append(luma.data, raw_image(chroma, padding=padding * chroma.shape[1] // 64).data)
    assert_is_chart(decode_image(replace(luma, data=data)))


@pytest.mark.parametrize(("encoding", "pixels"), [("mono8", Y), ("mono16", Y * np.uint16(257))])
def test_grey_becomes_three_channels(encoding, pixels):
    assert np.array_equal(decode_image(raw_image(pixels, encoding)), np.dstack([Y] * 3))


@pytest.mark.parametrize(
    "format_text", ["jpeg", "", "rgb8; jpeg compressed bgr8", "yuv422_yuy2; jpeg compressed mono8"]
)
def test_compressed_colour(format_text):
    assert_is_chart(decode_image(compressed_image(cv2.imencode(".jpg", CHART)[1], format_text)))


def test_a_messages_exif_tag_does_not_turn_it_away_from_its_calibration():
    exif, jpeg = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.fromarray(CHART[..., ::-1]).save(jpeg, "JPEG", exif=exif, quality=98)
    assert_is_chart(decode_image(compressed_image(jpeg.getvalue())))


def test_a_compressed_mosaic():
    png = cv2.imencode(".png", mosaic("grbg"))[1]
    assert_is_chart(decode_image(compressed_image(png, "bayer_grbg8; png compressed ")))


def compressed_depth(values, format_text, scale=0.0, offset=0.0):
    png = cv2.imencode(".png", values)[1].tobytes()
    return compressed_image(struct.pack("<iff", 0, scale, offset) + png, format_text)


PNG_OF_DEPTH = cv2.imencode(".png", MILLIMETRES)[1]
INVERSE = np.nan_to_num(np.rint(10100 / DEPTH_M - 1009)).astype(np.uint16)


@pytest.mark.parametrize(
    "message",
    [
        raw_image(MILLIMETRES, "16UC1", padding=3),
        raw_image(MILLIMETRES.astype(">u2"), "mono16"),
        raw_image(np.where(MILLIMETRES, MILLIMETRES, np.uint16(65535)), "16UC1"),
        raw_image(DEPTH_M.astype(">f4"), "32FC1"),
        raw_image(DEPTH_M.astype("f8"), "64FC1"),
        *(raw_image(np.nan_to_num(DEPTH_M, nan=hole), "32FC1") for hole in (0, np.inf, -np.inf)),
        compressed_depth(MILLIMETRES, "16UC1; compressedDepth"),
        compressed_depth(INVERSE, "32FC1; compressedDepth png", 10100, -1009),
        compressed_image(PNG_OF_DEPTH, "16UC1; png compressed "),
    ],
)
def test_depth_is_metres_whatever_the_encoding(message):
    np.testing.assert_allclose(decode_depth(message), DEPTH_M, atol=0.002)


@pytest.mark.parametrize(
    ("decode", "message", "cause"),
    [
        (decode_image, raw_image(MILLIMETRES, "16UC1"), "16UC1 is a depth image"),
        (decode_image, raw_image(CHART, "h264"), "cannot decode the encoding 'h264'"),
        (decode_image, replace(raw_image(CHART), height=17), "do not make a 64x17 bgr8"),
        (decode_image, replace(raw_image(CHART), width=0), "0x16"),
        (decode_image, raw_image(np.dstack([Y, UV])[:, :3], "yuyv"), "size is not possible"),
        (decode_image, compressed_image(b"junk"), "damaged"),
        (decode_image, compressed_image(b""), "empty"),
        (decode_depth, raw_image(CHART, "rgb8"), "not 'rgb8'"),
        (decode_depth, compressed_image(bytes(30), "16UC1; compressedDepth rvl"), "RVL"),
        (decode_depth, compressed_image(bytes(5), "32FC1; compressedDepth"), "empty"),
        (decode_depth, compressed_image(PNG_OF_DEPTH, "32FC1; png compressed "), "compressedDepth"),
    ],
)
def test_a_bad_message_is_refused_by_name(decode, message, cause):
    with pytest.raises(UserError, match=cause):
        decode(message)


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize(("level", "count"), [(65535, 9), (40000, 300), (65520, 9000)])
def test_saturated_pixels_do_not_darken_the_rest(bits, level, count):
    pixels = np.random.default_rng(0).integers(0, 2**bits, (300, 400), np.uint16)
    expected = pixels[100:] * (255 / (2**bits - 1))
    pixels.flat[:count] = level
    image = decode_image(raw_image(pixels, "mono16"))
    np.testing.assert_allclose(image[100:, :, 0], expected, atol=0.51)
