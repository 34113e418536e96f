"""A camera's pose from points with known image and floor coordinates."""

from dataclasses import dataclass

import cv2
import numpy as np

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

_MAX_ERROR = 0.015
"""As a share of the image's longer side. A larger error means a wrong point."""
_FOCAL_RANGE = (0.25, 4.0)
"""In the image's longer side: fields of view from 127 to 14 degrees."""
_TRIALS = 40
_CHECKED_RANGE_M = 8.0


@dataclass(frozen=True)
class Fit:
    intrinsics: Intrinsics
    pose: Transform
    errors_px: Floats
    """Each point's reprojection error."""

    @property
    def error_px(self) -> float:
        return float(np.sqrt(np.mean(self.errors_px**2)))


def fit_camera(
    points_px: Floats, floor_xy: Floats, size: tuple[int, int], intrinsics: Intrinsics | None
) -> Fit:
    """With no `intrinsics`, also fits the focal length of an ideal pinhole camera."""
    _require_non_collinear(floor_xy, "on the floor")
    _require_non_collinear(points_px, "in the image")
    fit = _fit(points_px, floor_xy, size, intrinsics)
    if not fit.errors_px.max() <= _MAX_ERROR * max(size):
        raise UserError(
            f"no camera pose fits these points: {_worst_point(points_px, floor_xy, fit)}. "
            "Check each pixel against its floor position, and the calibration"
        )
    if fit.pose.translation[2] <= 0:
        raise UserError(
            "these points put the camera under the floor, so they are mirrored: "
            "seen from above, y must be a quarter turn anticlockwise from x"
        )
    return fit


def floor_uncertainty_m(
    fit: Fit, points_px: Floats, floor_xy: Floats, noise_px: Floats, intrinsics_is_known: bool
) -> float:
    """How far the visible floor moves when the points are moved by their likely error.

    Four points can fit perfectly and still be too close together to fix the pose.
    """
    steps = np.linspace(0.05, 0.95, 12)
    probes_px = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) * fit.intrinsics.size
    probes_map = on_floor(probes_px, fit.intrinsics, fit.pose)
    near = np.linalg.norm(probes_map - fit.pose.translation, axis=1) < _CHECKED_RANGE_M
    probes_px = np.vstack([probes_px[near], points_px])
    probes_map = on_floor(probes_px, fit.intrinsics, fit.pose)
    random = np.random.default_rng(0)
    moves_m = []
    for _ in range(_TRIALS):
        moved_px = random.normal(points_px, np.maximum(noise_px, fit.error_px)[:, None])
        trial = _fit(
            moved_px, floor_xy, fit.intrinsics.size, fit.intrinsics if intrinsics_is_known else None
        )
        moves_m.append(on_floor(probes_px, trial.intrinsics, trial.pose) - probes_map)
    distances_m = np.nan_to_num(np.linalg.norm(moves_m, axis=-1), nan=_CHECKED_RANGE_M)
    return float(np.percentile(distances_m, 90))


def on_floor(points_px: Floats, intrinsics: Intrinsics, pose: Transform) -> Floats:
    """Where the pixels' rays meet z = 0; NaN above the horizon."""
    rays = intrinsics.rays(points_px) @ pose.rotation.T
    descent = np.where(rays[:, 2:] < 0, -rays[:, 2:], np.nan)
    return np.asarray(pose.translation + rays * pose.translation[2] / descent)


def _fit(
    points_px: Floats, floor_xy: Floats, size: tuple[int, int], intrinsics: Intrinsics | None
) -> Fit:
    if intrinsics is not None:
        return _fit_pose(points_px, floor_xy, intrinsics)
    low, high = _FOCAL_RANGE
    for _ in range(4):
        focals = np.geomspace(low, high, 13)
        fits = [_fit_pose(points_px, floor_xy, _pinhole(size, focal)) for focal in focals]
        best = int(np.argmin([fit.error_px for fit in fits]))
        low, high = focals[max(best - 1, 0)], focals[min(best + 1, len(focals) - 1)]
    return fits[best]


def _fit_pose(points_px: Floats, floor_xy: Floats, intrinsics: Intrinsics) -> Fit:
    points_map = np.pad(floor_xy, ((0, 0), (0, 1)))
    ideal = np.ascontiguousarray(intrinsics.rays(points_px)[:, :2])
    problem = (points_map, ideal, np.eye(3), np.zeros(5))
    fits = [Fit(intrinsics, Transform.identity(), np.full(len(ideal), np.inf))]
    # A flat target has two poses that look alike, and each method misses the right one at times.
    for method in (cv2.SOLVEPNP_IPPE, cv2.SOLVEPNP_ITERATIVE):
        _, turns, shifts, _ = cv2.solvePnPGeneric(*problem, flags=method)
        for start in zip(turns, shifts, strict=True):
            turn, shift = cv2.solvePnPRefineLM(*problem, *start)
            map_in_camera = Transform(
                np.asarray(cv2.Rodrigues(turn)[0], float), shift.ravel().astype(float)
            )
            points_camera = map_in_camera.apply(points_map)
            if (points_camera[:, 2] > 0).all():
                errors_px = np.linalg.norm(intrinsics.project(points_camera) - points_px, axis=1)
                fits.append(Fit(intrinsics, map_in_camera.inverse(), errors_px))
    return min(fits, key=lambda fit: fit.error_px)


def _pinhole(size: tuple[int, int], focal: float) -> Intrinsics:
    focal_px, (width, height) = focal * max(size), size
    matrix = np.array([[focal_px, 0, (width - 1) / 2], [0, focal_px, (height - 1) / 2], [0, 0, 1]])
    return Intrinsics(size, matrix, np.zeros(5))


def _require_non_collinear(points: Floats, where: str) -> None:
    distinct = np.unique(points, axis=0)
    if len(distinct) < 4:
        raise UserError(f"four different points {where} are needed, and there are {len(distinct)}")
    for left_out in range(len(distinct)):
        others = np.delete(distinct, left_out, axis=0)
        length, width = np.linalg.svd(others - others.mean(axis=0), compute_uv=False)
        if width < 0.005 * length:
            raise UserError(f"the points lie in one line {where}: at least two must be off it")


def _worst_point(points_px: Floats, floor_xy: Floats, fit: Fit) -> str:
    """An outlier skews the fit, so this looks for the point without which the fit is good."""
    if len(points_px) > 4:
        for index, (x, y) in enumerate(floor_xy):
            rest = np.arange(len(points_px)) != index
            without = _fit_pose(points_px[rest], floor_xy[rest], fit.intrinsics)
            if without.errors_px.max() < _MAX_ERROR * max(fit.intrinsics.size) / 5:
                return f"the one at {x:g},{y:g} contradicts the others"
    return f"the best has an error of {fit.error_px:.0f} px"
