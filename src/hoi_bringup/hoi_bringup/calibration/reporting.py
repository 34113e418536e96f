"""What `hoi calibrate` prints, by whichever method it has placed a camera."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from hoi_bringup.calibration.files import save_cameras, write_image
from hoi_perception.geometry.calibration.grids import with_floor_grid
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats, Image


def height_and_tilt(pose: Transform) -> str:
    tilt_deg = np.degrees(np.arcsin(-pose.rotation[2, 2]))
    return f"{pose.translation[2]:.2f} m high, tilted {tilt_deg:.0f}° down"


def print_pose(name: str, pose: Transform) -> None:
    x, y, _ = pose.translation
    print(f"{name} is at x {x:.2f} m, y {y:.2f} m, {height_and_tilt(pose)}.")


def save_and_print(
    site: Path, poses: Mapping[str, Transform], fitted_lenses: Mapping[str, Intrinsics]
) -> None:
    for path in save_cameras(site, poses, fitted_lenses):
        print(f"Wrote a fitted focal length to {path}.")
    print(f"Wrote the pose of {', '.join(poses)} to {site}.")


def draw_floor(
    out: Path, name: str, image: Image, intrinsics: Intrinsics, pose: Transform, points_px: Floats
) -> None:
    path = write_image(out, name, "floor", with_floor_grid(image, intrinsics, pose, points_px))
    print(f"Check {path}: the squares should lie flat on the floor, 1 m wide.")
