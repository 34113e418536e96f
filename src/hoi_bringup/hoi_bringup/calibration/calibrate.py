"""`hoi calibrate` with points or a marker: from one image to the site file."""

import logging
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from hoi_bringup.calibration import files, reporting
from hoi_bringup.calibration.tying import cameras_in_one_frame, require_inside, tie
from hoi_bringup.site import Camera, load_site
from hoi_perception.geometry.calibration import grids
from hoi_perception.geometry.calibration.fit import Fit, fit_camera, floor_uncertainty_m
from hoi_perception.geometry.calibration.marker import find_corners_px
from hoi_perception.records import Frame
from hoi_perception.sources.open import open_source
from hoi_perception.stages.privacy import PrivacyMask
from hoi_perception.util.addresses import is_url
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

_POINT_NOISE_PX = 1.5
_CORNER_NOISE_PX = 0.3
_TRUSTED_M = 0.25
_SETTLING_FRAMES = 10
"""A live camera's first images are dark or blurred."""
_SEARCHED_FRAMES = 60
_WEBCAM_WIDTHS = (320, 640, 800, 960, 1024, 1280, 1600, 2048, 2592, 3264, 4032)
"""Of the 4:3 modes in which webcams and phones have square pixels."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Measurements:
    points: list[list[float]]
    """u, v, x, y"""
    marker_map: Floats | None
    """Where the marker's corners lie."""
    image: Path | None
    is_squeezed: bool | None = None
    """Decides where the points cannot."""


def calibrate(
    path: Path, name: str | None, measurements: Measurements, out: Path, overwrite: bool
) -> None:
    site = load_site(path)
    name = files.chosen_camera(path, site, name)
    camera = site.cameras[name]
    count = len(measurements.points) + 4 * (measurements.marker_map is not None)
    if count:
        to_place = files.unplaced(path, name, camera, overwrite)
        camera = camera if camera.pose and count == 2 else to_place
    frame, points, noise_px = _frame_and_points(camera, measurements)
    files.require_fitting_calibration(camera, frame.intrinsics)
    intrinsics, pose = frame.intrinsics, camera.pose.transform() if camera.pose else None
    if count and intrinsics and pose:
        move = tie(points, intrinsics, pose, may_scale=True)
        poses = {n: move.apply_to_pose(p) for n, p in cameras_in_one_frame(site, name).items()}
        for moved in poses.items():
            reporting.print_pose(*moved)
        reporting.save_and_print(path, poses, {})
        pose = poses[name]
    elif count:
        fits = fit_camera(points[:, :2], points[:, 2:], frame.size, intrinsics)
        fit = _chosen_fit(fits, camera, measurements.is_squeezed)
        _report(name, fit, points, noise_px, intrinsics_is_known=intrinsics is not None)
        reporting.save_and_print(
            path, {name: fit.pose}, {} if intrinsics else {name: fit.intrinsics}
        )
        intrinsics, pose = fit.intrinsics, fit.pose
    if intrinsics is None or pose is None:
        image = files.write_image(out, name, "pixels", grids.with_pixel_grid(frame.image))
        print(f"{name} is not placed yet. Give --from-people while someone walks in its view;")
        print(f"or read four floor points off {image}, and give each as --point U,V=X,Y;")
        print("or lay the marker on the floor and give --marker X,Y,YAW.")
    else:
        reporting.draw_floor(out, name, frame.image, intrinsics, pose, points[:, :2])


def _frame_and_points(camera: Camera, measurements: Measurements) -> tuple[Frame, Floats, Floats]:
    """A frame, the (N, 4) u, v, x, y that are known in it, and each one's likely error."""
    camera = files.with_picture(camera, measurements.image)
    points = np.reshape(measurements.points, (-1, 4))
    noise_px = np.full(len(points), _POINT_NOISE_PX)
    with open_source(camera.source, camera) as source:
        frames = islice(source, _SETTLING_FRAMES * source.is_live, _SEARCHED_FRAMES)
        for frame in map(PrivacyMask(camera.perception).apply, frames):
            require_inside(points[:, :2], frame.size)
            if measurements.marker_map is None:
                return frame, points, noise_px
            if (corners_px := find_corners_px(frame.image)) is not None:
                points = np.vstack([points, np.hstack([corners_px, measurements.marker_map])])
                return frame, points, np.append(noise_px, [_CORNER_NOISE_PX] * 4)
    raise UserError(
        f"no marker found in {source.name}: lay just one, flat and whole, nearer the camera, "
        "or print it larger with --marker-size"
    )


def _chosen_fit(fits: list[Fit], camera: Camera, is_squeezed: bool | None) -> Fit:
    if len(fits) == 1 or is_squeezed is not None:
        return fits[-1 if is_squeezed else 0]
    square, squeezed = (reporting.height_and_tilt(fit.pose) for fit in fits)
    doubt = (
        f"the camera is {square} if its pixels are square, but {squeezed} if the pixels are not"
        " square, as in a sub-stream that is squeezed from 16:9. These points fit both:"
        " add --squeezed or --square-pixels"
    )
    width, height = fits[0].intrinsics.size
    if is_url(camera.source) or width not in _WEBCAM_WIDTHS or 3 * width != 4 * height:
        raise UserError(doubt)
    _log.warning("%s. For now they are taken to be square, as a webcam's are", doubt)
    return fits[0]


def _report(
    name: str, fit: Fit, points: Floats, noise_px: Floats, intrinsics_is_known: bool
) -> None:
    error_m = floor_uncertainty_m(fit, points[:, :2], points[:, 2:], noise_px, intrinsics_is_known)
    reporting.print_pose(name, fit.pose)
    if not intrinsics_is_known and fit.squeeze != 1:
        print(f"Its pixels are not square: the image is scaled to {fit.squeeze:.0%} of its width.")
    print(
        f"Error: {fit.error_px:.1f} px at the {len(points)} points, "
        f"and about {100 * error_m:.0f} cm on the floor in view."
    )
    if error_m > _TRUSTED_M:
        _log.warning("that error is large: add points that lie far apart, or use a larger marker")
