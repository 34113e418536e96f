"""Places a camera from points on the floor whose pixels and places are known."""

import numpy as np

from hoi_bringup.calibration.reporting import Result, height_and_tilt, pose_line
from hoi_bringup.calibration.tying import cameras_in_one_frame, tie
from hoi_bringup.site import Site
from hoi_perception.geometry.calibration.fit import Fit, fit_camera, floor_uncertainty_m
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.util.addresses import is_url
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

POINT_NOISE_PX = 1.5
_TRUSTED_M = 0.25
_WEBCAM_WIDTHS = (320, 640, 800, 960, 1024, 1280, 1600, 2048, 2592, 3264, 4032)
"""Of the 4:3 modes in which webcams and phones have square pixels."""


def place_by_points(
    site: Site,
    name: str,
    points: Floats,
    size: tuple[int, int],
    intrinsics: Intrinsics | None,
    is_squeezed: bool | None = None,
    noise_px: Floats | None = None,
) -> Result:
    """`points` are rows of u, v, x, y. Two move a placed camera, and its neighbours with it."""
    camera = site.cameras[name]
    if len(points) == 2 and camera.pose and intrinsics:
        move = tie(points, intrinsics, camera.pose.transform(), may_scale=True)
        poses = {n: move.apply_to_pose(p) for n, p in cameras_in_one_frame(site, name).items()}
        return Result(poses, {}, [pose_line(*each) for each in poses.items()])
    fits = fit_camera(points[:, :2], points[:, 2:], size, intrinsics)
    fit, warnings = _chosen_fit(fits, camera.source, is_squeezed)
    noise_px = np.full(len(points), POINT_NOISE_PX) if noise_px is None else noise_px
    error_m = floor_uncertainty_m(fit, points[:, :2], points[:, 2:], noise_px, bool(intrinsics))
    lines = [pose_line(name, fit.pose)]
    if not intrinsics and fit.squeeze != 1:
        lines.append(
            f"Its pixels are not square: the image is scaled to {fit.squeeze:.0%} of its width."
        )
    lines.append(
        f"Error: {fit.error_px:.1f} px at the {len(points)} points, "
        f"and about {100 * error_m:.0f} cm on the floor in view."
    )
    if error_m > _TRUSTED_M:
        warnings.append(
            "that error is large: add points that lie far apart, or use a larger marker"
        )
    return Result({name: fit.pose}, {} if intrinsics else {name: fit.intrinsics}, lines, warnings)


def _chosen_fit(fits: list[Fit], source: str, is_squeezed: bool | None) -> tuple[Fit, list[str]]:
    if len(fits) == 1 or is_squeezed is not None:
        return fits[-1 if is_squeezed else 0], []
    square, squeezed = (height_and_tilt(fit.pose) for fit in fits)
    doubt = (
        f"the camera is {square} if its pixels are square, but {squeezed} if the pixels are not"
        " square, as in a sub-stream that is squeezed from 16:9. These points fit both:"
        " add --squeezed or --square-pixels"
    )
    width, height = fits[0].intrinsics.size
    if is_url(source) or width not in _WEBCAM_WIDTHS or 3 * width != 4 * height:
        raise UserError(doubt)
    return fits[0], [f"{doubt}. For now they are taken to be square, as a webcam's are"]
