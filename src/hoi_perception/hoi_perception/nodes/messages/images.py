"""Pictures, depth and calibration as sensor_msgs. `sources.ros_images` reads them back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sensor_msgs import msg

from hoi_perception.geometry.intrinsics import Lens
from hoi_perception.nodes.messages.fields import flat
from hoi_perception.util.arrays import Floats, Image


def encode_image(image: Image) -> msg.Image:
    return _encode_pixels(image, "bgr8")


def encode_depth(depth_m: Floats) -> msg.Image:
    return _encode_pixels(np.asarray(depth_m, "<f4"), "32FC1")


def encode_lens(lens: Lens | None) -> msg.CameraInfo:
    """An uncalibrated camera's is all zeros."""
    if lens is None:
        return msg.CameraInfo()
    return msg.CameraInfo(
        width=lens.size[0],
        height=lens.size[1],
        distortion_model=lens.distortion_model,
        d=flat(lens.distortion, "d"),
        k=np.asarray(lens.matrix, np.float64).ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([lens.matrix, np.zeros(3)]).ravel(),
    )


def _encode_pixels(pixels: NDArray[Any], encoding: str) -> msg.Image:
    height, width = pixels.shape[:2]
    message = msg.Image(height=height, width=width, encoding=encoding, step=pixels.nbytes // height)
    # Assigning to `data` would copy the picture twice more.
    message.data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    return message
