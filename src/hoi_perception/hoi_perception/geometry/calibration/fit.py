"""A camera's pose from points that are known both in its picture and on the floor."""

from dataclasses import dataclass

import cv2
import numpy as np

from hoi_perception.geometry.intrinsics import Lens
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

_WORST_MISS = 0.015
"""As a share of the picture's longer side. More is a wrong point, not an inexact one."""
_FOCAL_RANGE = (0.25, 4.0)
"""In the picture's longer side: fields of view from 127 to 14 degrees."""
_TRIALS = 40
_CHECKED_RANGE_M = 8.0


@dataclass(frozen=True)
class Fit:
    lens: Lens
    pose: Transform
    misses_px: Floats
    """How far each given point is from where this pose puts it."""

    @property
    def error_px(self) -> float:
        return float(np.sqrt(np.mean(self.misses_px**2)))


def fit_camera(
    points_px: Floats, floor_xy: Floats, size: tuple[int, int], lens: Lens | None
) -> Fit:
    """With no `lens`, the focal length is fitted too, for a centred lens that does not distort."""
    _require_spread(floor_xy, "on the floor")
    _require_spread(points_px, "in the picture")
    fit = _fit(points_px, floor_xy, size, lens)
    if not fit.misses_px.max() <= _WORST_MISS * max(size):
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
    fit: Fit, points_px: Floats, floor_xy: Floats, noise_px: Floats, lens_is_known: bool
) -> float:
    """How far the visible floor moves when the points are moved by their likely error.

    Four points can fit perfectly and still be too close together to fix the pose.
    """
    steps = np.linspace(0.05, 0.95, 12)
    probes_px = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) * fit.lens.size
    probes_map = on_floor(probes_px, fit.lens, fit.pose)
    near = np.linalg.norm(probes_map - fit.pose.translation, axis=1) < _CHECKED_RANGE_M
    probes_px = np.vstack([probes_px[near], points_px])
    probes_map = on_floor(probes_px, fit.lens, fit.pose)
    random = np.random.default_rng(0)
    moves_m = []
    for _ in range(_TRIALS):
        moved_px = random.normal(points_px, np.maximum(noise_px, fit.error_px)[:, None])
        trial = _fit(moved_px, floor_xy, fit.lens.size, fit.lens if lens_is_known else None)
        moves_m.append(on_floor(probes_px, trial.lens, trial.pose) - probes_map)
    distances_m = np.nan_to_num(np.linalg.norm(moves_m, axis=-1), nan=_CHECKED_RANGE_M)
    return float(np.percentile(distances_m, 90))


def on_floor(points_px: Floats, lens: Lens, pose: Transform) -> Floats:
    """Where the pixels' rays meet z = 0; NaN above the horizon."""
    rays = lens.rays(points_px) @ pose.rotation.T
    descent = np.where(rays[:, 2:] < 0, -rays[:, 2:], np.nan)
    return np.asarray(pose.translation + rays * pose.translation[2] / descent)


def _fit(points_px: Floats, floor_xy: Floats, size: tuple[int, int], lens: Lens | None) -> Fit:
    if lens is not None:
        return _fit_pose(points_px, floor_xy, lens)
    low, high = _FOCAL_RANGE
    for _ in range(4):
        focals = np.geomspace(low, high, 13)
        fits = [_fit_pose(points_px, floor_xy, _plain_lens(size, focal)) for focal in focals]
        best = int(np.argmin([fit.error_px for fit in fits]))
        low, high = focals[max(best - 1, 0)], focals[min(best + 1, len(focals) - 1)]
    return fits[best]


def _fit_pose(points_px: Floats, floor_xy: Floats, lens: Lens) -> Fit:
    points_map = np.pad(floor_xy, ((0, 0), (0, 1)))
    ideal = np.ascontiguousarray(lens.rays(points_px)[:, :2])
    problem = (points_map, ideal, np.eye(3), np.zeros(5))
    fits = [Fit(lens, Transform.identity(), np.full(len(ideal), np.inf))]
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
                misses_px = np.linalg.norm(lens.project(points_camera) - points_px, axis=1)
                fits.append(Fit(lens, map_in_camera.inverse(), misses_px))
    return min(fits, key=lambda fit: fit.error_px)


def _plain_lens(size: tuple[int, int], focal: float) -> Lens:
    focal_px, (width, height) = focal * max(size), size
    matrix = np.array([[focal_px, 0, (width - 1) / 2], [0, focal_px, (height - 1) / 2], [0, 0, 1]])
    return Lens(size, matrix, np.zeros(5))


def _require_spread(points: Floats, where: str) -> None:
    distinct = np.unique(points, axis=0)
    if len(distinct) < 4:
        raise UserError(f"four different points {where} are needed, and there are {len(distinct)}")
    for left_out in range(len(distinct)):
        others = np.delete(distinct, left_out, axis=0)
        length, width = np.linalg.svd(others - others.mean(axis=0), compute_uv=False)
        if width < 0.005 * length:
            raise UserError(f"the points lie in one line {where}: at least two must be off it")


def _worst_point(points_px: Floats, floor_xy: Floats, fit: Fit) -> str:
    """A wrong point pulls the fit towards itself, so look for the one without which all is well."""
    if len(points_px) > 4:
        for index, (x, y) in enumerate(floor_xy):
            rest = np.arange(len(points_px)) != index
            without = _fit_pose(points_px[rest], floor_xy[rest], fit.lens)
            if without.misses_px.max() < _WORST_MISS * max(fit.lens.size) / 5:
                return f"the one at {x:g},{y:g} contradicts the others"
    return f"the best is {fit.error_px:.0f} px out"
