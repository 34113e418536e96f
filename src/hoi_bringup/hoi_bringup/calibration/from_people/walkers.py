"""What people say of a camera: they are upright, keep their height, and walk at an even pace."""

from collections.abc import Callable, Sequence

import numpy as np

from hoi_bringup.calibration.from_people.footage import SAMPLE_S, Sample
from hoi_bringup.calibration.from_people.stature import ANKLE_HEIGHT, EAR_HEIGHT
from hoi_perception.geometry.landmarks import ANKLES, EARS, HIPS
from hoi_perception.util.arrays import Floats, Ints

_LEAN_SIGMA_RAD = 0.045
_HEIGHT_SIGMA = 0.025
_STATURE_SIGMA = 0.06
"""Between adults."""
_PACE_SIGMA = 0.18
_STRIDE_S = 1.0
_NEW_POSE_S = 0.7
"""How soon a walker's errors are unrelated to those before."""
_NEW_PLACE = 0.3
"""In body heights. Someone who stays within this distance repeats the same errors."""


class Walkers:
    """Image coordinates are undistorted, and count from the principal point."""

    def __init__(self, samples: Sequence[Sample], to_ideal: Callable[[Floats], Floats]) -> None:
        samples = sorted(samples, key=lambda each: (each.body.id, each.time_s))
        pixels = np.array([each.body.landmarks_px for each in samples], dtype=np.float64)
        self._heads, self._hips, self._feet = (
            to_ideal(pixels[:, part].mean(axis=1)) for part in (EARS, HIPS, ANKLES)
        )
        shapes_m = np.array([each.body.landmarks_hips_m for each in samples])
        self._spines = shapes_m[:, EARS].mean(axis=1) - shapes_m[:, ANKLES].mean(axis=1)
        self._tracks = np.unique([each.body.id for each in samples], return_inverse=True)[1]
        self._weights = self._independence()
        self._track_weights = np.bincount(self._tracks, self._weights)
        self._strides = _strides(samples)
        times_s = np.array([each.time_s for each in samples])
        self._strides_s = np.diff(times_s[self._strides], axis=1)[:, 0]

    def guess_up(self, focal: float) -> Floats:
        """Along the pose network's bodies, which it sees as if the camera faced their hips."""
        ahead = _rays(self._hips, focal)
        ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
        right = np.array([1.0, 0, 0]) - ahead[:, :1] * ahead
        right /= np.linalg.norm(right, axis=1, keepdims=True)
        axes = np.stack([right, np.cross(ahead, right), ahead], axis=1)
        up = np.einsum("n,na,nai->i", self._weights, self._spines, axes)
        return np.asarray(up / np.linalg.norm(up))

    def cost(self, up: Floats, focal: float) -> float:
        """The negative log likelihood."""
        vanishing = up[:2] * focal - up[2] * self._feet
        bodies = self._heads - self._feet
        leans_rad = np.arctan2(
            bodies[:, 0] * vanishing[:, 1] - bodies[:, 1] * vanishing[:, 0],
            (bodies * vanishing).sum(axis=1),
        )
        floor, statures = self._measure(up, focal)
        sizes = np.log(statures)
        means = np.bincount(self._tracks, self._weights * sizes) / self._track_weights
        costs = _robust(leans_rad / _LEAN_SIGMA_RAD)
        costs += _robust((sizes - means[self._tracks]) / _HEIGHT_SIGMA)
        between = _robust((means - self._mean(sizes)) / _STATURE_SIGMA)
        cost = self._weights @ costs + np.minimum(self._track_weights, 1) @ between
        if len(self._strides) > 2:
            steps = np.diff(floor[self._strides], axis=1)[:, 0]
            paces = np.log(np.linalg.norm(steps, axis=1) / self._strides_s + 1e-6)
            cost += _robust((paces - np.median(paces)) / _PACE_SIGMA).sum()
        return float(cost)

    def floor_points(self, up: Floats, focal: float) -> Floats:
        """(samples, 3): where they stood, from the camera's foot, in camera heights."""
        return self._measure(up, focal)[0]

    def _measure(self, up: Floats, focal: float) -> tuple[Floats, Floats]:
        """Each sample's place on the floor and stature, in camera heights."""
        feet, heads = _rays(self._feet, focal), _rays(self._heads, focal)
        feet_up, heads_up = feet @ up, heads @ up
        feet_out, heads_out = feet - feet_up[:, None] * up, heads - heads_up[:, None] * up
        feet_down = np.maximum(-feet_up, 0.01)
        reach = np.linalg.norm(feet_out, axis=1) / feet_down
        # The ears' height above the ankles, over the camera's.
        rise = np.maximum(1 + reach * heads_up / np.linalg.norm(heads_out, axis=1), 0.01)
        statures = rise / (EAR_HEIGHT - ANKLE_HEIGHT + rise * ANKLE_HEIGHT)
        drops = 1 - ANKLE_HEIGHT * self._mean(statures)
        return feet_out * (drops / feet_down)[:, None], statures

    def _mean(self, values: Floats) -> float:
        return float(self._weights @ values / self._weights.sum())

    def _independence(self) -> Floats:
        """Each sample's weight: a few seconds of one person in one place count once."""
        heights = np.linalg.norm(self._heads - self._feet, axis=1)
        weights = np.empty(len(heights))
        for track in np.unique(self._tracks):
            rows = np.flatnonzero(self._tracks == track)
            ends = np.hstack([self._feet[rows], self._heads[rows]])
            apart = np.linalg.norm(ends[:, None] - ends, axis=-1) / heights[rows, None]
            neighbours = (apart < _NEW_PLACE / 2).sum(axis=1)
            weights[rows] = np.minimum(2 / neighbours, SAMPLE_S / _NEW_POSE_S)
        return weights


def _strides(samples: Sequence[Sample]) -> Ints:
    """(strides, 2): the first and last sample of each second of walking."""
    strides, start = [], 0
    for index, sample in enumerate(samples):
        first = samples[start]
        elapsed_s = sample.time_s - first.time_s
        if not (sample.is_walking and first.is_walking and sample.body.id == first.body.id):
            start = index
        elif elapsed_s > _STRIDE_S - SAMPLE_S / 2:
            strides += [(start, index)] * (elapsed_s < 1.5 * _STRIDE_S)
            start = index
    return np.array(strides, dtype=int).reshape(-1, 2)


def _rays(points: Floats, focal: float) -> Floats:
    rays = np.ones((len(points), 3))
    rays[:, :2] = points / focal
    return rays


def _robust(z_scores: Floats) -> Floats:
    """Student's t with four degrees of freedom: people also stoop, stop and lean."""
    return np.asarray(2.5 * np.log1p(z_scores**2 / 4))
