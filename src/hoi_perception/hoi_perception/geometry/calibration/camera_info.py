"""Reads intrinsics from a CameraInfo, a ROS camera_calibration file or a Kalibr file."""

import logging
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import yaml
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, PositiveInt

from hoi_perception.geometry.calibration.kalibr import kalibr_camera_info
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.util.errors import UserError
from hoi_perception.util.user_yaml import read_yaml

_COEFFICIENTS = {"plumb_bob": (5,), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}
_USUAL_SIZES = (
    *((320, 240), (640, 360), (640, 480), (848, 480), (800, 600), (1024, 768), (1280, 720)),
    *((1280, 960), (1600, 1200), (1920, 1080), (2560, 1440), (2592, 1944), (3840, 2160)),
)
_CENTRE_TOLERANCE = 0.08
"""How far twice a real lens's principal point may be from the image's size."""


class _CameraMatrix(BaseModel):
    data: list[FiniteFloat] = Field(min_length=9, max_length=9)


class _Projection(BaseModel):
    data: list[FiniteFloat] = Field(min_length=12, max_length=12)


class _Coefficients(BaseModel):
    data: list[FiniteFloat]


class _Region(BaseModel):
    x_offset: NonNegativeInt = 0
    y_offset: NonNegativeInt = 0
    width: NonNegativeInt = 0
    height: NonNegativeInt = 0


class _CalibrationFile(BaseModel):
    image_width: PositiveInt
    image_height: PositiveInt
    camera_matrix: _CameraMatrix
    distortion_model: str = "plumb_bob"
    distortion_coefficients: _Coefficients
    projection_matrix: _Projection | None = None
    binning_x: NonNegativeInt = 0
    binning_y: NonNegativeInt = 0
    roi: _Region = _Region()


def load_intrinsics(path: Path, image_topic: str = "") -> Intrinsics | None:
    """None if the file holds an uncalibrated camera's zeros."""
    info = kalibr_camera_info(path, image_topic) or _ros_camera_info(path)
    try:
        intrinsics = intrinsics_from_driver(info, image_topic)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    if intrinsics is None:
        logging.getLogger(__name__).warning("%s: camera_matrix is zero, so not calibrated", path)
    return intrinsics


def _ros_camera_info(path: Path) -> SimpleNamespace:
    file = read_yaml(path, _CalibrationFile)
    return SimpleNamespace(
        **dict(file),
        width=file.image_width,
        height=file.image_height,
        k=file.camera_matrix.data,
        d=file.distortion_coefficients.data,
        p=file.projection_matrix.data if file.projection_matrix else [0],
    )


def calibration_yaml(intrinsics: Intrinsics) -> str:
    """The text of a ROS camera_calibration file."""
    matrices = {
        "camera_matrix": intrinsics.matrix,
        "distortion_coefficients": intrinsics.distortion[None],
        "rectification_matrix": np.eye(3),
        "projection_matrix": np.pad(intrinsics.matrix, ((0, 0), (0, 1))),
    }
    content = {
        "image_width": intrinsics.size[0],
        "image_height": intrinsics.size[1],
        "distortion_model": intrinsics.distortion_model,
    } | {
        name: {"rows": len(rows), "cols": len(rows[0]), "data": rows.ravel().round(8).tolist()}
        for name, rows in matrices.items()
    }
    return yaml.safe_dump(content, default_flow_style=None, sort_keys=False)


def intrinsics_from_camera_info(info: Any, image_topic: str = "") -> Intrinsics | None:
    """From a sensor_msgs/CameraInfo of rclpy or rosbags. None if the camera is uncalibrated."""
    k, d, model = info.k, info.d, info.distortion_model
    # K and D describe the raw image and P the rectified one. Only the topic's name says which.
    if "image_rect" in image_topic and info.p[0]:
        k, d, model = np.reshape(info.p, (3, 4))[:, :3], [], "plumb_bob"
    intrinsics = _checked_intrinsics((info.width, info.height), k, d, model)
    return intrinsics and _cropped_and_binned(intrinsics, info)


def intrinsics_from_driver(info: Any, image_topic: str = "") -> Intrinsics | None:
    """`intrinsics_from_camera_info`, but it refuses a matrix that is for another image size.

    Drivers publish the size of their mode with the matrix of whichever file they were given.
    """
    whole = _checked_intrinsics((info.width, info.height), info.k, [], "")
    if whole and (size := _other_size(whole)):
        raise UserError(
            "the camera matrix is for another image size: its principal point ({:.0f}, {:.0f})"
            " suits about {}x{}, not {}x{}. Give the size at which the camera was calibrated"
            " or, for a cropped image, the whole image's calibration and a `roi`".format(
                *whole.matrix[:2, 2], *size, *whole.size
            )
        )
    return intrinsics_from_camera_info(info, image_topic)


def _other_size(intrinsics: Intrinsics) -> tuple[int, int] | None:
    """The size that the principal point is the centre of, if a crop is unlikely to explain it."""
    implied = 2 * intrinsics.matrix[:2, 2]
    if not intrinsics.is_off_centre.all() or implied.min() <= 0:
        return None
    scale = float(np.mean(implied / intrinsics.size))
    width, height = (round(side * scale) for side in intrinsics.size)
    sizes = (*_USUAL_SIZES, *(size[::-1] for size in _USUAL_SIZES), (width, height))
    return next((size for size in sizes if np.allclose(implied, size, _CENTRE_TOLERANCE)), None)


def _cropped_and_binned(intrinsics: Intrinsics, info: Any) -> Intrinsics:
    if info.roi.width and info.roi.height:
        intrinsics.matrix[:2, 2] -= (info.roi.x_offset, info.roi.y_offset)
        intrinsics = replace(intrinsics, size=(info.roi.width, info.roi.height))
    binning = np.maximum((info.binning_x, info.binning_y), 1)
    if (binning > intrinsics.size).any():
        raise UserError("the calibration's binning is larger than its image")
    return intrinsics.resized(
        (intrinsics.size[0] // int(binning[0]), intrinsics.size[1] // int(binning[1]))
    )


def _checked_intrinsics(size: tuple[int, int], k: Any, d: Any, model: str) -> Intrinsics | None:
    matrix = np.array(k, dtype=np.float64).reshape(3, 3)
    given = np.trim_zeros(np.array(d, dtype=np.float64), "b")
    if matrix[0, 0] == 0:
        return None
    if not (np.isfinite([*matrix.flat, *given]).all() and min(*matrix.diagonal()[:2], *size) > 0):
        raise UserError("the calibration needs finite numbers, and a size and focal lengths over 0")
    if matrix[2, :2].any():
        raise UserError("the camera matrix should end in 0, 0, 1: write it row by row")
    model = model or "plumb_bob"
    if model == "plumb_bob" and len(given) > _COEFFICIENTS[model][0]:
        model = "rational_polynomial"  # Converters from OpenCV keep the usual name.
    if model not in _COEFFICIENTS:
        raise UserError(f"distortion_model {model!r} is not one of {', '.join(_COEFFICIENTS)}")
    most = _COEFFICIENTS[model][-1]
    if len(given) > most:
        raise UserError(f"{model} has at most {most} distortion coefficients, not {len(given)}")
    count = next(count for count in _COEFFICIENTS[model] if count >= len(given))
    return Intrinsics(size, matrix, np.pad(given, (0, count - len(given))), model)
