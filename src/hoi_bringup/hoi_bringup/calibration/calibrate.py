"""`hoi calibrate` with points or a marker: from one image to the site file."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from hoi_bringup.calibration import files, reporting
from hoi_bringup.calibration.from_points import POINT_NOISE_PX, place_by_points
from hoi_bringup.calibration.tying import require_inside
from hoi_bringup.site import Camera, load_site
from hoi_perception.geometry.calibration import grids
from hoi_perception.geometry.calibration.marker import find_corners_px
from hoi_perception.records import Frame
from hoi_perception.sources.open import open_source
from hoi_perception.stages.privacy import PrivacyMask
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

_CORNER_NOISE_PX = 0.3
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
    if count:
        result = place_by_points(
            site, name, points, frame.size, intrinsics, measurements.is_squeezed, noise_px
        )
        reporting.save_and_print(path, result)
        intrinsics, pose = result.fitted_intrinsics.get(name, intrinsics), result.poses[name]
    if intrinsics is None or pose is None:
        image = files.write_image(out, name, "pixels", grids.with_pixel_grid(frame.image))
        print(f"{name} is not placed yet. Give --from-people while someone walks in its view;")
        print(f"or read four floor points off {image}, and give each as --point U,V=X,Y;")
        print("or lay the marker on the floor and give --marker X,Y,YAW.")
    else:
        reporting.draw_floor(out, name, frame.image, intrinsics, pose, points[:, :2])


def _frame_and_points(camera: Camera, measurements: Measurements) -> tuple[Frame, Floats, Floats]:
    """A frame, the (N, 4) u, v, x, y that are known in it, and each one's likely error."""
    camera = files.with_image(camera, measurements.image)
    points = np.reshape(measurements.points, (-1, 4))
    noise_px = np.full(len(points), POINT_NOISE_PX)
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
