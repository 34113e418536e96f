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
_WIDE_ASPECT, _NARROW_ASPECT = 16 / 9, 4 / 3
"""Of the sensors whose images a sub-stream may squeeze into another shape."""
_SQUEEZED_ASPECTS = (0.8, 1.55)
_CLICK_PX = 1.5
_SAME_PLACE_M = 0.25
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

    @property
    def squeeze(self) -> float:
        """The horizontal focal length over the vertical one."""
        return float(self.intrinsics.matrix[0, 0] / self.intrinsics.matrix[1, 1])


def fit_camera(
    points_px: Floats, floor_xy: Floats, size: tuple[int, int], intrinsics: Intrinsics | None
) -> list[Fit]:
    """The fit, and after it any other that explains the points as well from a different pose.

    With no `intrinsics`, also fits the focal length of a pinhole camera. Its pixels are square
    unless the points say otherwise, but some points fit a squeezed image just as well.
    """
    _require_non_collinear(floor_xy, "on the floor")
    _require_non_collinear(points_px, "in the image")
    fits = [_fit(points_px, floor_xy, size, intrinsics)]
    if intrinsics is None:
        fits = _with_squeezed(fits[0], points_px, floor_xy)
    if not fits[0].errors_px.max() <= _MAX_ERROR * max(size):
        cause = _cause(points_px, floor_xy, fits[0], intrinsics)
        raise UserError(f"no camera pose fits these points: {cause}")
    if fits[0].pose.translation[2] <= 0:
        raise UserError(
            "these points put the camera under the floor, so they are mirrored: "
            "seen from above, y must be a quarter turn anticlockwise from x"
        )
    return fits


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
        known = fit.intrinsics if intrinsics_is_known else None
        trial = _fit(moved_px, floor_xy, fit.intrinsics.size, known, fit.squeeze)
        moves_m.append(on_floor(probes_px, trial.intrinsics, trial.pose) - probes_map)
    distances_m = np.nan_to_num(np.linalg.norm(moves_m, axis=-1), nan=_CHECKED_RANGE_M)
    return float(np.percentile(distances_m, 90))


def on_floor(points_px: Floats, intrinsics: Intrinsics, pose: Transform) -> Floats:
    """Where the pixels' rays meet z = 0; NaN above the horizon."""
    rays = intrinsics.rays(points_px) @ pose.rotation.T
    descent = np.where(rays[:, 2:] < 0, -rays[:, 2:], np.nan)
    return np.asarray(pose.translation + rays * pose.translation[2] / descent)


def _with_squeezed(square: Fit, points_px: Floats, floor_xy: Floats) -> list[Fit]:
    size = square.intrinsics.size
    aspect = size[0] / size[1]
    squeezed = {
        sensor: _fit(points_px, floor_xy, size, None, aspect / sensor)
        for sensor in (_WIDE_ASPECT, _NARROW_ASPECT)
        if aspect > _SQUEEZED_ASPECTS[0] and abs(aspect / sensor - 1) > 0.04
    }
    best = min([square, *squeezed.values()], key=lambda fit: fit.error_px)
    if best.error_px < 2 * _CLICK_PX and _is_clearly_better(best, square):
        return [best]
    rival = squeezed.get(_WIDE_ASPECT) if aspect < _SQUEEZED_ASPECTS[1] else None
    if rival is None or _is_clearly_better(square, rival):
        return [square]
    apart_m = np.linalg.norm(square.pose.translation - rival.pose.translation)
    return [square, rival] if apart_m > _SAME_PLACE_M else [square]


def _is_clearly_better(fit: Fit, other: Fit) -> bool:
    excess_px2 = (other.errors_px**2).sum() - (fit.errors_px**2).sum()
    return bool(excess_px2 > 6 * max(_CLICK_PX, 2 * fit.error_px) ** 2)


def _fit(
    points_px: Floats,
    floor_xy: Floats,
    size: tuple[int, int],
    intrinsics: Intrinsics | None,
    squeeze: float = 1.0,
) -> Fit:
    if intrinsics is not None:
        return _fit_pose(points_px, floor_xy, intrinsics)

    def fit_at(focal: float) -> Fit:
        return _fit_pose(points_px, floor_xy, pinhole(size, focal, squeeze))

    focals, step = np.geomspace(*_FOCAL_RANGE, 13), 2 ** (1 / 3)
    fits = {focal: fit_at(focal) for focal in focals.tolist()}
    for _ in range(8):
        best, step = min(fits, key=lambda focal: fits[focal].error_px), step**0.5
        fits |= {focal: fit_at(focal) for focal in (best / step, best * step)}
    return min(fits.values(), key=lambda fit: fit.error_px)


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


def pinhole(size: tuple[int, int], focal: float, squeeze: float = 1.0) -> Intrinsics:
    """An ideal camera. `focal` is in the image's longer side, before any `squeeze` of its width."""
    focal_px = focal * max(size)
    matrix = np.diag([focal_px * squeeze, focal_px, 1])
    matrix[:2, 2] = np.subtract(size, 1) / 2
    return Intrinsics(size, matrix, np.zeros(5))


def is_pinhole(intrinsics: Intrinsics) -> bool:
    """As `pinhole` makes them, and no calibration of a real lens does."""
    centre = np.subtract(intrinsics.size, 1) / 2
    return not intrinsics.distortion.any() and np.allclose(intrinsics.matrix[:2, 2], centre)


def _require_non_collinear(points: Floats, where: str) -> None:
    distinct = np.unique(points, axis=0)
    if len(distinct) < 4:
        raise UserError(f"four different points {where} are needed, and there are {len(distinct)}")
    for left_out in range(len(distinct)):
        others = np.delete(distinct, left_out, axis=0)
        length, width = np.linalg.svd(others - others.mean(axis=0), compute_uv=False)
        if width < 0.005 * length:
            raise UserError(f"the points lie in one line {where}: at least two must be off it")


def _cause(points_px: Floats, floor_xy: Floats, fit: Fit, intrinsics: Intrinsics | None) -> str:
    """An outlier skews the whole fit, so this looks for what a good fit has to do without."""
    size = fit.intrinsics.size
    good_px = _MAX_ERROR * max(size) / 5
    if intrinsics and _fit(points_px, floor_xy, size, None).errors_px.max() < good_px:
        return (
            "they fit another focal length, so check the calibration,"
            " or take `calibration` out of the site file to have it fitted"
        )
    rests = ~np.eye(len(points_px), dtype=bool)
    suspects = [
        "{:g},{:g}".format(*floor_xy[~rest][0])
        for rest in rests
        if len(points_px) > 4
        and _fit(points_px[rest], floor_xy[rest], size, intrinsics).errors_px.max() < good_px
    ]
    check = "Check each pixel against its floor position"
    if suspects:
        return f"the one at {' or at '.join(suspects)} contradicts the others. {check}"
    return f"the best has an error of {fit.error_px:.0f} px. {check}, and any calibration"
