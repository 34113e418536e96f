"""Reads one camera of a Kalibr camchain file."""

import re
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, FiniteFloat, PositiveInt, create_model

from hoi_perception.util.errors import UserError
from hoi_perception.util.user_yaml import read_yaml

_ROS_MODELS = {
    **dict.fromkeys(("radtan", "radial-tangential", "plumb_bob", "none"), "plumb_bob"),
    **dict.fromkeys(("equidistant", "equi"), "equidistant"),
}
_Word = Annotated[str, AfterValidator(str.lower)]


class _AnyKeys(BaseModel):
    model_config = ConfigDict(extra="allow")


class _Camera(BaseModel):
    camera_model: _Word = "pinhole"
    intrinsics: list[FiniteFloat]
    distortion_model: _Word = "none"
    distortion_coeffs: list[FiniteFloat] = []
    resolution: tuple[PositiveInt, PositiveInt]
    rostopic: str = ""


def kalibr_camera_info(path: Path, image_topic: str) -> SimpleNamespace | None:
    """The fields of a CameraInfo. None if the file is not Kalibr's."""
    names = [key for key, _ in read_yaml(path, _AnyKeys) if re.fullmatch(r"cam\d+", key)]
    if not names:
        return None
    fields: dict[str, Any] = dict.fromkeys(names, (_Camera, ...))
    cameras: dict[str, _Camera] = dict(read_yaml(path, create_model("Chain", **fields)))
    camera = cameras[name := _chosen(path, cameras, image_topic)]
    if camera.camera_model != "pinhole" or camera.distortion_model not in _ROS_MODELS:
        raise UserError(
            f"{path}: {name} is {camera.camera_model}-{camera.distortion_model};"
            " calibrate it as pinhole-radtan or pinhole-equi"
        )
    if len(camera.intrinsics) != 4:
        raise UserError(f"{path}: {name}.intrinsics should be [fu, fv, pu, pv]")
    fx, fy, cx, cy = camera.intrinsics
    return SimpleNamespace(
        width=camera.resolution[0],
        height=camera.resolution[1],
        k=[fx, 0, cx, 0, fy, cy, 0, 0, 1],
        d=camera.distortion_coeffs,
        distortion_model=_ROS_MODELS[camera.distortion_model],
        p=[0],
        binning_x=0,
        binning_y=0,
        roi=SimpleNamespace(width=0, height=0),
    )


def _chosen(path: Path, cameras: dict[str, _Camera], image_topic: str) -> str:
    fitting = [
        name
        for name, camera in cameras.items()
        if len(cameras) == 1
        or (camera.rostopic and f"{image_topic}/".startswith(f"/{camera.rostopic.strip('/')}/"))
    ]
    if len(fitting) != 1:
        cause = f"no one `rostopic` is {image_topic}" if image_topic else "the source has no topic"
        raise UserError(
            f"{path} holds {', '.join(cameras)}, and {cause}: copy this camera's entry into a file"
            " of its own"
        )
    return fitting[0]
