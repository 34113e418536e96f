"""One camera's pose above its own foot, with honest errors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hoi_bringup.calibration.from_people.footage import SAMPLE_S, Sample
from hoi_bringup.calibration.from_people.lines import Lines
from hoi_bringup.calibration.from_people.orientation import Orientation, Solution, solve
from hoi_bringup.calibration.from_people.stature import Statures
from hoi_bringup.calibration.from_people.walkers import Walkers
from hoi_perception.geometry.calibration.fit import pinhole
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

ADULT_HEIGHT_M = 1.7
_LEAST_S = 1.0
_NINE_IN_TEN = 1.645
"""In standard deviations."""
_ADULT_SIGMA, _LANDMARK_SIGMA = 0.05, 0.025
"""Of the scale: how far an adult is from the average, and the landmarks from the body."""
_MODEL_SIGMA_DEG, _MODEL_FOCAL_SIGMA = 0.6, 0.04
"""What more footage cannot remove: walls that are not plumb, and a lens that is not ideal."""
_MAX_VERTICAL_DEG, _MAX_DISTORTION = 8.0, 0.3
_ADVICE = (
    "Have someone walk all over the floor in view, near and far, for half a minute;"
    " or give the camera a `calibration`, or floor points"
)


@dataclass(frozen=True, slots=True)
class Scale:
    """At most one is given. With neither, people are taken to be average adults."""

    person_height_m: float | None = None
    camera_height_m: float | None = None


@dataclass(frozen=True, slots=True)
class Errors:
    """Each should be exceeded about one time in ten. Shares are of the true value."""

    vertical_deg: float
    height: float
    focal: float
    floor_distances: float


@dataclass(frozen=True, slots=True)
class Placement:
    intrinsics: Intrinsics
    pose: Transform
    errors: Errors
    is_focal_fitted: bool
    people_s: float
    """For how long upright people were seen."""
    lines: int
    """How many of the room's were used."""


def place_alone(
    samples: Sequence[Sample],
    segments_px: Floats,
    size: tuple[int, int],
    intrinsics: Intrinsics | None,
    scale: Scale,
) -> Placement:
    """With the origin on the floor below the camera, and x the way that it looks.

    Raises a UserError if the footage cannot decide.
    """
    if len(samples) * SAMPLE_S < _LEAST_S:
        raise UserError(
            "nobody stood or walked in view from head to foot for a second."
            " If the camera cannot see feet, give floor points instead"
        )
    given = intrinsics or pinhole(size, 1.0)
    unit = float(given.matrix[0, 0]) / max(size)

    def to_ideal(points_px: Floats) -> Floats:
        return given.rays(points_px)[..., :2] * unit

    walkers, statures = Walkers(samples, to_ideal), Statures(samples, to_ideal)
    solution = solve(walkers, Lines(to_ideal(segments_px)), unit if intrinsics else None)
    best = solution.best
    errors = _errors(walkers, statures, solution, scale, is_focal_fitted=intrinsics is None)
    if errors.vertical_deg > _MAX_VERTICAL_DEG or errors.floor_distances > _MAX_DISTORTION:
        raise UserError(
            f"this footage cannot decide: the vertical may be {errors.vertical_deg:.0f}° off,"
            f" and distances on the floor {errors.floor_distances:.0%}. {_ADVICE}"
        )
    return Placement(
        intrinsics=intrinsics or pinhole(size, best.focal),
        pose=_pose(best.up, _height_m(statures, best, scale)),
        errors=errors,
        is_focal_fitted=intrinsics is None,
        people_s=len(samples) * SAMPLE_S,
        lines=solution.aligned_lines,
    )


def _height_m(statures: Statures, orientation: Orientation, scale: Scale) -> float:
    in_statures = statures.camera_height(orientation.up, orientation.focal)
    return scale.camera_height_m or in_statures * (scale.person_height_m or ADULT_HEIGHT_M)


def _pose(up: Floats, height_m: float) -> Transform:
    # A camera that looks straight down has the top of its image ahead.
    ahead = np.array([0, 0, 1.0] if abs(up[2]) < 0.999 else [0, -1.0, 0])
    ahead -= up * (ahead @ up)
    ahead /= np.linalg.norm(ahead)
    return Transform(np.array([ahead, np.cross(up, ahead), up]), np.array([0, 0, height_m]))


def _errors(
    walkers: Walkers,
    statures: Statures,
    solution: Solution,
    scale: Scale,
    is_focal_fitted: bool,
) -> Errors:
    def measures(orientation: Orientation) -> tuple[float, Floats]:
        """The height, and the distances between the camera's foot and where people stood."""
        height_m = _height_m(statures, orientation, scale)
        points = walkers.floor_points(orientation.up, orientation.focal)
        points = np.vstack([np.zeros(3), points[:: max(len(points) // 15, 1)]]) * height_m
        return height_m, np.linalg.norm(points[:, None] - points, axis=-1)

    best = solution.best
    height_m, distances_m = measures(best)
    is_far = distances_m >= min(1.0, distances_m.max())
    changes = []
    for draw in solution.draws:
        its_height_m, its_distances_m = measures(draw)
        stretch = np.log(its_distances_m[is_far] / distances_m[is_far])
        changes.append(
            (
                math.degrees(math.acos(min(float(draw.up @ best.up), 1))),
                abs(math.log(its_height_m / height_m)),
                abs(math.log(draw.focal / best.focal)),
                math.sqrt(np.mean(stretch**2)),
            )
        )
    vertical_deg, height, focal, floor = np.quantile(changes, 0.9, axis=0).tolist()
    adult_sigma = 0 if scale.person_height_m else _ADULT_SIGMA
    scale_sigma = math.hypot(
        _LANDMARK_SIGMA, adult_sigma, statures.disagreement(best.up, best.focal)
    )
    scale_error = 0 if scale.camera_height_m else _NINE_IN_TEN * scale_sigma
    focal_error = _NINE_IN_TEN * _MODEL_FOCAL_SIGMA * is_focal_fitted
    return Errors(
        vertical_deg=math.hypot(vertical_deg, _NINE_IN_TEN * _MODEL_SIGMA_DEG),
        height=math.hypot(height, scale_error),
        focal=math.hypot(focal, focal_error),
        floor_distances=math.hypot(floor, scale_error, focal_error / 2, _LANDMARK_SIGMA),
    )
