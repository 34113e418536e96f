"""The likeliest vertical and focal length, given a camera's walkers and lines."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.optimize import minimize

from hoi_bringup.calibration.from_people.lines import Lines
from hoi_bringup.calibration.from_people.walkers import Walkers
from hoi_perception.util.arrays import Floats

_FOCALS = np.geomspace(0.35, 2.5, 15)
"""In the image's longer side: fields of view from 110 to 23 degrees."""
_USUAL_FOCAL, _FOCAL_SIGMA = 0.85, 0.5
_GUESS_SIGMA_RAD = 0.3
"""Of the pose network's idea of up."""
_SEARCH_RAD = 0.6
_YAWS_RAD = np.radians(np.arange(0, 90, 1.5))
_VERTICALS = 4
_DISTINCT_RAD = 0.035
_STEP = 0.006
_DRAWS = 200
_SHARED_FOCAL_ERROR = 2.5
"""Lines give the focal length by how they converge, and a real lens bends them all alike."""


@dataclass(frozen=True, slots=True)
class Orientation:
    up: Floats
    """In the optical frame."""
    focal: float
    """In the image's longer side."""


@dataclass(frozen=True, slots=True)
class Solution:
    best: Orientation
    draws: list[Orientation]
    """Others that the footage allows, each as likely as the next."""
    aligned_lines: int


def solve(walkers: Walkers, lines: Lines, focal: float | None) -> Solution:
    """`focal` is fitted if it is None."""
    people_only = _Problem(walkers, None, focal)
    guesses = [Orientation(walkers.guess_up(f), f) for f in ([focal] if focal else _FOCALS[2::5])]
    by_people = [people_only.refine(guess, 0.0) for guess in guesses]
    problem = _Problem(walkers, lines, focal)
    start = min(by_people, key=lambda optimum: optimum.cost).at(0)
    optima = [problem.refine(*each) for each in problem.starts(start)]
    best = min(optima, key=lambda optimum: optimum.cost, default=None)
    aligned = lines.aligned(best.axes * (best.focal, best.focal, 1)) if best else 0
    if not aligned:
        problem, optima = people_only, by_people
    optima.sort(key=lambda optimum: optimum.cost)
    return Solution(optima[0].at(0), problem.draws(optima), aligned)


@dataclass(frozen=True, slots=True)
class _Optimum:
    """Offsets from it are two tilts of the vertical, the walls' yaw, and the log focal length."""

    axes: Floats
    """Rows: along the two walls, and up."""
    focal: float
    cost: float = np.inf

    def moved(self, offset: Floats) -> "_Optimum":
        first, second, up = self.axes
        up = up + offset[0] * first + offset[1] * second
        up /= np.linalg.norm(up)
        first = np.cos(offset[2]) * first + np.sin(offset[2]) * second
        first -= up * (first @ up)
        first /= np.linalg.norm(first)
        return _Optimum(np.array([first, _cross(up, first), up]), self.focal * np.exp(offset[3]))

    def at(self, offset: Floats | float) -> Orientation:
        moved = self.moved(np.broadcast_to(offset, 4))
        return Orientation(moved.axes[2], float(moved.focal))


class _Problem:
    def __init__(self, walkers: Walkers, lines: Lines | None, focal: float | None) -> None:
        self._walkers, self._lines, self._focal = walkers, lines, focal
        self._free = np.eye(4)[[0, 1] + [2] * (lines is not None) + [3] * (focal is None)]
        self._guess = walkers.guess_up(focal or _USUAL_FOCAL)

    def cost(self, axes: Floats, focal: float) -> float:
        cost = self._people_cost(axes[2], focal)
        if self._lines is not None:
            odds = self._lines.odds(axes * (focal, focal, 1))
            cost -= float(self._lines.support(odds.sum(axis=0)))
        return cost

    def starts(self, near: Orientation) -> list[tuple[Orientation, float]]:
        """For each of the best vertical vanishing points, its best focal lengths and yaws."""
        lines, starts = self._lines, []
        assert lines is not None
        for point in self._vertical_points(lines, near):
            options = []
            for focal in [self._focal] if self._focal else _FOCALS:
                up = point / (focal, focal, 1)
                up /= np.linalg.norm(up)
                walls = _walls(up, _YAWS_RAD) * (focal, focal, 1)
                support = lines.support(lines.odds(walls).sum(axis=1) + lines.odds(point))
                cost = self._people_cost(up, focal) - support.max()
                options.append((cost, Orientation(up, focal), _YAWS_RAD[support.argmax()]))
            starts += sorted(options, key=lambda option: option[0])[:3]
        return [start[1:] for start in sorted(starts, key=lambda start: start[0])[:6]]

    def refine(self, start: Orientation, yaw_rad: float) -> _Optimum:
        origin = _Optimum(
            np.vstack([*_walls(start.up, np.array([yaw_rad])), start.up]), start.focal
        )
        simplex = np.vstack([np.zeros(4), np.diag([0.02, 0.02, 0.02, 0.08])]) @ self._free.T
        result = minimize(
            lambda offset: self._cost_at(origin, offset),
            np.zeros(len(self._free)),
            method="Nelder-Mead",
            options={"initial_simplex": np.unique(simplex, axis=0), "xatol": 5e-4, "fatol": 0.01},
        )
        best = origin.moved(result.x @ self._free)
        return _Optimum(best.axes, best.focal, float(result.fun))

    def draws(self, optima: list[_Optimum]) -> list[Orientation]:
        """From a Gaussian around each optimum, so that a close rival widens the stated error."""
        random = np.random.default_rng(0)
        weights = np.exp([(optima[0].cost - optimum.cost) / 2 for optimum in optima])
        draws = []
        for optimum, count in zip(optima, np.rint(_DRAWS * weights / weights.sum()), strict=True):
            if count:
                curvatures, directions = np.linalg.eigh(self._hessian(optimum))
                sigmas = np.maximum(curvatures, _FOCAL_SIGMA**-2) ** -0.5
                if self._lines is not None and self._focal is None:
                    sigmas[np.abs(directions[-1] * sigmas).argmax()] *= _SHARED_FOCAL_ERROR
                offsets = random.normal(size=(int(count), len(sigmas))) * sigmas @ directions.T
                draws += [optimum.at(offset) for offset in offsets @ self._free]
        return draws

    def _people_cost(self, up: Floats, focal: float) -> float:
        prior = (1 - up @ self._guess) / _GUESS_SIGMA_RAD**2
        prior += (np.log(focal / _USUAL_FOCAL) / _FOCAL_SIGMA) ** 2 / 2
        return self._walkers.cost(up, focal) + float(prior)

    def _cost_at(self, origin: _Optimum, offset: Floats) -> float:
        moved = origin.moved(offset @ self._free)
        return self.cost(moved.axes, moved.focal)

    def _hessian(self, optimum: _Optimum) -> Floats:
        steps = _STEP / 2 * np.eye(len(self._free))
        hessian = np.empty_like(steps)
        for row, column in combinations_with_replacement(range(len(steps)), 2):
            corners = (
                a * b * self._cost_at(optimum, a * steps[row] + b * steps[column])
                for a in (1, -1)
                for b in (1, -1)
            )
            hessian[row, column] = hessian[column, row] = sum(corners) / _STEP**2
        return hessian

    def _vertical_points(self, lines: Lines, near: Orientation) -> list[Floats]:
        scale = np.array([near.focal, near.focal, 1])
        ups = lines.crossings(near.up * scale, _SEARCH_RAD) / scale
        ups *= (np.sign(ups @ near.up) / np.linalg.norm(ups, axis=1))[:, None]
        ups = ups[ups @ near.up > np.cos(_SEARCH_RAD)]
        ups = ups[np.argsort(-lines.support(lines.odds(ups * scale)))]
        points: list[Floats] = []
        while len(ups) and len(points) < _VERTICALS:
            points.append(ups[0] * scale)
            ups = ups[ups @ ups[0] < np.cos(_DISTINCT_RAD)]
        return [*points, near.up * scale] if points else []


def _walls(up: Floats, yaws_rad: Floats) -> Floats:
    """(yaws, 2, 3): two level directions at right angles."""
    first = _cross(up, np.eye(3)[np.abs(up).argmin()])
    first /= np.linalg.norm(first)
    turns_rad = yaws_rad[:, None, None] + np.array([[0], [np.pi / 2]])
    return np.asarray(np.cos(turns_rad) * first + np.sin(turns_rad) * _cross(up, first))


def _cross(first: Floats, second: Floats) -> Floats:
    """For two vectors, several times faster than NumPy's."""
    (a, b, c), (x, y, z) = first.tolist(), second.tolist()
    return np.array([b * z - c * y, c * x - a * z, a * y - b * x])
