"""`hoi calibrate`: from one of a camera's images to its entry in the site file."""

import logging
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import cv2
import numpy as np

from hoi_bringup.calibration.site_editing import edited_site
from hoi_bringup.site import Camera, load_site
from hoi_perception.geometry.calibration import grids
from hoi_perception.geometry.calibration.camera_info import calibration_yaml
from hoi_perception.geometry.calibration.fit import Fit, fit_camera, floor_uncertainty_m
from hoi_perception.geometry.calibration.marker import find_corners_px
from hoi_perception.records import Frame
from hoi_perception.settings import SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import atomic_write

_POINT_NOISE_PX = 1.5
_CORNER_NOISE_PX = 0.3
_TRUSTED_M = 0.25
_SETTLING_FRAMES = 10
"""A live camera's first images are dark or blurred."""
_SEARCHED_FRAMES = 60


@dataclass(frozen=True)
class Measurements:
    points: list[list[float]]
    """u, v, x, y"""
    marker_map: Floats | None
    """Where the marker's corners lie."""
    image: Path | None


def calibrate(
    site: Path, name: str | None, measurements: Measurements, out: Path, overwrite: bool
) -> None:
    name, camera = _chosen_camera(site, name)
    only_draw = not measurements.points and measurements.marker_map is None
    if camera.pose is not None and not (only_draw or overwrite):
        raise UserError(f"{name} has a pose in {site} already; add --overwrite to replace it")
    frame, points, noise_px = _frame_and_points(camera, measurements)
    points_px, floor_xy = points[:, :2], points[:, 2:]
    intrinsics, pose = frame.intrinsics, camera.pose.transform() if camera.pose else None
    if camera.calibration is not None and intrinsics is None:
        raise UserError(
            f"{camera.calibration} does not describe these images: correct it, "
            "or take `calibration` out of the site file to have the focal length fitted"
        )
    if not only_draw:
        fit = fit_camera(points_px, floor_xy, frame.size, intrinsics)
        _report(
            name, fit, floor_uncertainty_m(fit, points_px, floor_xy, noise_px, bool(intrinsics))
        )
        _save(site, name, fit, with_intrinsics=intrinsics is None, overwrite=overwrite)
        intrinsics, pose = fit.intrinsics, fit.pose
    if intrinsics is None or pose is None:
        path = _write_image(
            out / _file_name(name, "pixels.png"), grids.with_pixel_grid(frame.image)
        )
        print(f"{name} is not placed yet. Read four floor points off {path}, and give each as")
        print("--point U,V=X,Y; or lay the marker on the floor and give --marker X,Y,YAW.")
    else:
        image = grids.with_floor_grid(frame.image, intrinsics, pose, points_px)
        path = _write_image(out / _file_name(name, "floor.png"), image)
        print(f"Check {path}: the squares should lie flat on the floor, 1 m wide.")


def _chosen_camera(site: Path, name: str | None) -> tuple[str, Camera]:
    cameras = load_site(site).cameras
    if name is None and len(cameras) == 1:
        (name,) = cameras
    if name is None or name not in cameras:
        raise UserError(f"name one of the cameras in {site}: {', '.join(cameras)}")
    return name, cameras[name]


def _frame_and_points(camera: Camera, measurements: Measurements) -> tuple[Frame, Floats, Floats]:
    """A frame, the (N, 4) u, v, x, y that are known in it, and each one's likely error."""
    if measurements.image is not None:
        source = open_source(
            str(measurements.image), SourceSettings(calibration=camera.calibration)
        )
    elif camera.is_topic:
        raise UserError(f"{camera.source} is a ROS topic: give a bag or a photo of it as --picture")
    else:
        source = open_source(camera.source, camera)
    points = np.reshape(measurements.points, (-1, 4))
    noise_px = np.full(len(points), _POINT_NOISE_PX)
    with source:
        for frame in islice(source, _SETTLING_FRAMES * source.is_live, _SEARCHED_FRAMES):
            _require_inside(points[:, :2], frame.size)
            if measurements.marker_map is None:
                return frame, points, noise_px
            if (corners_px := find_corners_px(frame.image)) is not None:
                points = np.vstack([points, np.hstack([corners_px, measurements.marker_map])])
                return frame, points, np.append(noise_px, [_CORNER_NOISE_PX] * 4)
    raise UserError(
        f"no marker found in {source.name}: lay just one, flat and whole, nearer the camera, "
        "or print it larger with --marker-size"
    )


def _require_inside(points_px: Floats, size: tuple[int, int]) -> None:
    for u, v in points_px:
        if not (0 <= u <= size[0] and 0 <= v <= size[1]):
            raise UserError(f"pixel {u:g},{v:g} is outside the {size[0]}x{size[1]} image")


def _report(name: str, fit: Fit, uncertainty_m: float) -> None:
    x, y, z = fit.pose.translation
    tilt_deg = np.degrees(np.arcsin(-fit.pose.rotation[2, 2]))
    print(f"{name} is at x {x:.2f} m, y {y:.2f} m, {z:.2f} m high, tilted {tilt_deg:.0f}° down.")
    print(
        f"Error: {fit.error_px:.1f} px at the {len(fit.errors_px)} points, "
        f"and about {100 * uncertainty_m:.0f} cm on the floor in view."
    )
    if uncertainty_m > _TRUSTED_M:
        logging.getLogger(__name__).warning(
            "that error is large: add points that lie far apart, or use a larger marker"
        )


def _save(site: Path, name: str, fit: Fit, with_intrinsics: bool, overwrite: bool) -> None:
    values: dict[str, Any] = {}
    intrinsics_path = site.with_name(_file_name(name, "lens.yaml"))
    if with_intrinsics:
        if intrinsics_path.exists() and not overwrite:
            raise UserError(f"{intrinsics_path} exists; add --overwrite to replace it")
        values["calibration"] = intrinsics_path.name
    values["pose"] = {
        "xyz": fit.pose.translation.round(4).tolist(),
        "quaternion_xyzw": fit.pose.quaternion_xyzw.round(5).tolist(),
    }
    content = edited_site(site, name, values)
    if with_intrinsics:
        intrinsics_path.write_text(calibration_yaml(fit.intrinsics))
        print(f"It had no calibration. Wrote a fitted focal length to {intrinsics_path}.")
    with atomic_write(site) as temporary:
        temporary.write_bytes(content)
    print(f"Wrote its pose to {site}.")


def _file_name(camera: str, ending: str) -> str:
    return f"{quote(camera, safe=' ')}-{ending}"


def _write_image(path: Path, image: Image) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", image)[1].tobytes())
    return path
