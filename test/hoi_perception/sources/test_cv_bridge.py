"""The decoder against cv_bridge, on noise, where ROS's own is installed."""

import numpy as np
import pytest

from hoi_perception.sources.ros_images import decode_depth, decode_image

BRIDGE = pytest.importorskip("cv_bridge").CvBridge()
CHANNELS = {"mono": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}
CHANNELS |= {f"bayer_{pattern}": 1 for pattern in ("rggb", "bggr", "gbrg", "grbg")}
COLOUR = [(f"{name}{bits}", bits, count) for name, count in CHANNELS.items() for bits in (8, 16)]


def noise(bits, channels):
    pixels = np.random.default_rng(0).integers(1, 2**bits - 1, (24, 32, channels), f"u{bits // 8}")
    return pixels.squeeze()


@pytest.mark.parametrize(("encoding", "bits", "channels"), [*COLOUR, ("yuv422", 8, 2)])
def test_colour(encoding, bits, channels):
    message = BRIDGE.cv2_to_imgmsg(noise(bits, channels), encoding)
    theirs = BRIDGE.imgmsg_to_cv2(message, "bgr8")
    np.testing.assert_allclose(decode_image(message), theirs, atol=bits > 8)


@pytest.mark.parametrize("codec", ["jpg", "png", "tiff"])
def test_compressed_colour(codec):
    message = BRIDGE.cv2_to_compressed_imgmsg(noise(8, 3), codec)
    assert np.array_equal(decode_image(message), BRIDGE.compressed_imgmsg_to_cv2(message, "bgr8"))


@pytest.mark.parametrize(("element", "unit_m"), [("u2", 0.001), ("f4", 1), ("f8", 1)])
def test_depth(element, unit_m):
    message = BRIDGE.cv2_to_imgmsg(noise(16, 1).astype(element))
    theirs = BRIDGE.imgmsg_to_cv2(message)
    np.testing.assert_allclose(decode_depth(message), theirs * unit_m, rtol=1e-6)
