"""What calibration reads and writes: a camera's entry, its intrinsics, and an image to check."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import cv2

from hoi_bringup.calibration.site_editing import Keys, save_site
from hoi_bringup.site import Camera, Site
from hoi_perception.geometry.calibration.camera_info import calibration_yaml, load_intrinsics
from hoi_perception.geometry.calibration.fit import is_pinhole
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Image
from hoi_perception.util.errors import UserError


def chosen_camera(path: Path, site: Site, name: str | None) -> str:
    if name is None and len(site.cameras) == 1:
        (name,) = site.cameras
    if name is None or name not in site.cameras:
        raise UserError(f"name one of the cameras in {path}: {', '.join(site.cameras)}")
    return name


def unplaced(path: Path, name: str, camera: Camera, overwrite: bool) -> Camera:
    """Without what an earlier `hoi calibrate` measured, since that may be what was wrong."""
    if camera.pose is not None and not overwrite:
        raise UserError(f"{name} has a pose in {path} already; add --overwrite to replace it")
    file = _intrinsics_path(path, name)
    if file.exists() and camera.calibration is None and not overwrite:
        raise UserError(f"{file} exists; add --overwrite to replace it")
    changes: dict[str, Any] = {"pose": None}
    changes["perception"] = camera.perception.model_copy(update={"up": None})
    is_named_as_ours = camera.calibration and camera.calibration.resolve() == file.resolve()
    if overwrite and is_named_as_ours:
        saved = load_intrinsics(file) if file.exists() else None
        if saved is None or is_pinhole(saved):
            changes["calibration"] = None
    return camera.model_copy(update=changes)


def with_image(camera: Camera, image: Path | None) -> Camera:
    """The camera, reading `image` in place of its source."""
    if image is not None:
        of_the_source = dict.fromkeys(("topic", "depth", "frame", "fps"))
        return camera.model_copy(update=of_the_source | {"source": str(image)})
    if camera.is_topic:
        raise UserError(f"{camera.source} is a ROS topic: give a recording of it as --picture")
    return camera


def require_fitting_calibration(camera: Camera, intrinsics: Intrinsics | None) -> None:
    if camera.calibration is not None and intrinsics is None:
        raise UserError(
            f"{camera.calibration} does not describe these images: correct it, "
            "or take `calibration` out of the site file to have the focal length fitted"
        )


def save_cameras(
    path: Path, poses: Mapping[str, Transform], fitted_intrinsics: Mapping[str, Intrinsics]
) -> list[Path]:
    """Writes all of them or, if the site file cannot be edited, none. Returns the other files."""
    changes: dict[Keys, Any] = {
        ("cameras", name, "calibration"): _intrinsics_path(path, name).name
        for name in fitted_intrinsics
    }
    for name, pose in poses.items():
        changes["cameras", name, "pose"] = {
            "xyz": (pose.translation.round(4) + 0.0).tolist(),
            "quaternion_xyzw": pose.quaternion_xyzw.round(5).tolist(),
        }
    texts = {
        _intrinsics_path(path, name): calibration_yaml(each)
        for name, each in fitted_intrinsics.items()
    }
    save_site(path, changes, texts)
    return list(texts)


def write_image(folder: Path, camera: str, kind: str, image: Image) -> Path:
    path = folder / _file_name(camera, f"{kind}.png")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", image)[1].tobytes())
    return path


def _intrinsics_path(site: Path, camera: str) -> Path:
    return site.with_name(_file_name(camera, "lens.yaml"))


def _file_name(camera: str, ending: str) -> str:
    return f"{quote(camera, safe=' ')}-{ending}"
