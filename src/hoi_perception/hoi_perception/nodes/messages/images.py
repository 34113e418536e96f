"""Images, depth and calibration as sensor_msgs. `sources.ros_images` reads them back."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from sensor_msgs import msg

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.nodes.messages.fields import flat
from hoi_perception.util.arrays import Floats, Image


def encode_image(image: Image) -> msg.Image:
    return _encode_pixels(image, "bgr8")


def encode_jpeg(image: Image) -> msg.CompressedImage:
    jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return msg.CompressedImage(format="bgr8; jpeg compressed bgr8", data=flat(jpeg, "B"))


def encode_depth(depth_m: Floats) -> msg.Image:
    return _encode_pixels(np.asarray(depth_m, "<f4"), "32FC1")


def encode_intrinsics(intrinsics: Intrinsics | None) -> msg.CameraInfo:
    """An uncalibrated camera's is all zeros."""
    if intrinsics is None:
        return msg.CameraInfo()
    return msg.CameraInfo(
        width=intrinsics.size[0],
        height=intrinsics.size[1],
        distortion_model=intrinsics.distortion_model,
        d=flat(intrinsics.distortion, "d"),
        k=np.asarray(intrinsics.matrix, np.float64).ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([intrinsics.matrix, np.zeros(3)]).ravel(),
    )


def _encode_pixels(pixels: NDArray[Any], encoding: str) -> msg.Image:
    height, width = pixels.shape[:2]
    message = msg.Image(height=height, width=width, encoding=encoding, step=pixels.nbytes // height)
    # Assigning to `data` would copy the image twice more.
    message.data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    return message
