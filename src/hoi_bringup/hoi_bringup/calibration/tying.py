"""Moves a frame on the floor, as to tie cameras that placed themselves to a map."""

import math
from dataclasses import dataclass

import numpy as np

from hoi_bringup.site import Site
from hoi_perception.geometry.calibration.fit import on_floor
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

ONE_FRAME_M = 20.0
"""Cameras that are farther apart cannot have seen the same walker."""
_LEAST_APART_M = 0.5
_MAX_RESCALING = 1.3


@dataclass(frozen=True, slots=True)
class FloorMove:
    """Scales and turns about the origin, and then shifts. The floor stays at z = 0."""

    yaw_rad: float
    shift_m: Floats
    scale: float = 1.0

    @property
    def _rotation(self) -> Floats:
        cosine, sine = math.cos(self.yaw_rad), math.sin(self.yaw_rad)
        return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])

    def apply(self, points: Floats) -> Floats:
        return np.asarray(self.scale * points @ self._rotation.T + np.append(self.shift_m, 0))

    def apply_to_pose(self, pose: Transform) -> Transform:
        return Transform(self._rotation @ pose.rotation, self.apply(pose.translation))


def fit_move(sources: Floats, targets: Floats, may_scale: bool) -> FloorMove:
    """The least-squares move of points' x and y."""
    source, target = (points[:, 0] + 1j * points[:, 1] for points in (sources, targets))
    spread = source - source.mean()
    factor = np.vdot(spread, target) / np.vdot(spread, spread)
    factor /= 1 if may_scale else abs(factor)
    shift = target.mean() - factor * source.mean()
    return FloorMove(float(np.angle(factor)), np.array([shift.real, shift.imag]), abs(factor))


def tie(points: Floats, intrinsics: Intrinsics, pose: Transform, may_scale: bool) -> FloorMove:
    """What puts the pixels of (N, 4) u, v, x, y on their places in the map."""
    seen = on_floor(points[:, :2], intrinsics, pose)
    if not np.isfinite(seen).all():
        raise UserError("a point's pixel is above the horizon, so it is not on the floor")
    seen_m, given_m = (np.linalg.norm(np.ptp(xy, axis=0)) for xy in (seen[:, :2], points[:, 2:]))
    if min(seen_m, given_m) < _LEAST_APART_M:
        raise UserError("give two points on the floor that lie far apart")
    if not 1 / _MAX_RESCALING < given_m / seen_m < _MAX_RESCALING:
        raise UserError(
            f"the points are {given_m:.1f} m apart on the map, and {seen_m:.1f} m as the camera"
            " sees them: check each pixel against its place, in metres"
        )
    return fit_move(seen, points[:, 2:], may_scale)


def require_inside(points_px: Floats, size: tuple[int, int]) -> None:
    for u, v in points_px:
        if not (0 <= u <= size[0] and 0 <= v <= size[1]):
            raise UserError(f"pixel {u:g},{v:g} is outside the {size[0]}x{size[1]} image")


def cameras_in_one_frame(site: Site, name: str) -> dict[str, Transform]:
    """The poses of a camera and of all that are linked to it through near neighbours."""
    others = {key: each.pose.transform() for key, each in site.cameras.items() if each.pose}
    linked = {name: others.pop(name)}
    while near := [
        key
        for key, pose in others.items()
        if any(
            math.dist(pose.translation, each.translation) < ONE_FRAME_M for each in linked.values()
        )
    ]:
        linked |= {key: others.pop(key) for key in near}
    return linked
