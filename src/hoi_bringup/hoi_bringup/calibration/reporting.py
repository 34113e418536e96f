"""What calibration tells the user, by whichever method it has placed a camera."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hoi_bringup.calibration.files import save_cameras, write_image
from hoi_perception.geometry.calibration.grids import with_floor_grid
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats, Image

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    """What a method has found, before it is saved."""

    poses: dict[str, Transform]
    fitted_intrinsics: dict[str, Intrinsics]
    lines: list[str]
    warnings: list[str] = field(default_factory=list)


def height_and_tilt(pose: Transform) -> str:
    tilt_deg = np.degrees(np.arcsin(-pose.rotation[2, 2]))
    return f"{pose.translation[2]:.2f} m high, tilted {tilt_deg:.0f}° down"


def pose_line(name: str, pose: Transform) -> str:
    x, y, _ = pose.translation.round(2) + 0.0
    return f"{name} is at x {x:.2f} m, y {y:.2f} m, {height_and_tilt(pose)}."


def save_and_print(site: Path, result: Result) -> None:
    print(*result.lines, sep="\n")
    for warning in result.warnings:
        _log.warning(warning)
    for path in save_cameras(site, result.poses, result.fitted_intrinsics):
        print(f"Wrote a fitted focal length to {path}.")
    print(f"Wrote the pose of {', '.join(result.poses)} to {site}.")


def draw_floor(
    out: Path, name: str, image: Image, intrinsics: Intrinsics, pose: Transform, points_px: Floats
) -> None:
    path = write_image(out, name, "floor", with_floor_grid(image, intrinsics, pose, points_px))
    print(f"Check {path}: the squares should lie flat on the floor, 1 m wide.")
