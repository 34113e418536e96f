"""How high a camera is, in units of the height of the people whom it sees."""

from collections.abc import Callable, Sequence

import numpy as np

from hoi_bringup.calibration.from_people.footage import Sample
from hoi_perception.geometry.landmarks import ANKLES, EARS, HIPS, KNEES, SHOULDERS
from hoi_perception.util.arrays import Floats

ANKLE_HEIGHT, EAR_HEIGHT = 0.05, 0.93
"""As shares of a person's height."""
_STANDING_WEIGHT = 0.2
"""Against someone who walks, and so is surely on the floor."""


class Statures:
    """Measures along the body from the foot that is planted, so leaning and striding do no harm."""

    def __init__(self, samples: Sequence[Sample], to_ideal: Callable[[Floats], Floats]) -> None:
        tracks = [
            [each for each in samples if each.body.id == track]
            for track in sorted({each.body.id for each in samples})
        ]
        self._joints = [to_ideal(_planted_chains_px(track)) for track in tracks]
        self._weights = np.array(
            [sum(1 if each.is_walking else _STANDING_WEIGHT for each in track) for track in tracks]
        )

    def camera_height(self, up: Floats, focal: float) -> float:
        """The middle half of the people decide, which leaves out a child among adults."""
        statures = self._of_each(up, focal)
        order = statures.argsort()
        shares = np.cumsum(np.append(0, self._weights[order])) / self._weights.sum()
        return 1 / float(np.average(statures[order], weights=np.diff(shares.clip(0.25, 0.75))))

    def disagreement(self, up: Floats, focal: float) -> float:
        """The standard error of the scale, as a share, from how the people's heights differ."""
        sizes, shares = np.log(self._of_each(up, focal)), self._weights / self._weights.sum()
        return float(np.sqrt(shares @ (sizes - shares @ sizes) ** 2 * (shares @ shares)))

    def _of_each(self, up: Floats, focal: float) -> Floats:
        return np.array([np.median(_statures(each, up, focal)) for each in self._joints])


def _planted_chains_px(track: Sequence[Sample]) -> Floats:
    """(samples, 6, 2): the stiller leg's ankle, knee and hip; then mid hips, shoulders, ears."""
    pixels = np.array([each.body.landmarks_px for each in track], dtype=np.float64)
    rows = np.arange(len(pixels))
    moves = pixels[np.minimum(rows + 1, rows[-1])] - pixels[np.maximum(rows - 1, 0)]
    sides = np.linalg.norm(moves[:, ANKLES], axis=-1).argmin(axis=1)
    legs = [pixels[rows, np.take(part, sides)] for part in (ANKLES, KNEES, HIPS)]
    trunk = [pixels[:, part].mean(axis=1) for part in (HIPS, SHOULDERS, EARS)]
    return np.stack(legs + trunk, axis=1)


def _statures(joints: Floats, up: Floats, focal: float) -> Floats:
    """In camera heights. The body is taken to lie in the upright plane that faces the camera."""
    rays = np.pad(joints / focal, ((0, 0), (0, 0), (0, 1)), constant_values=1)
    ankles = rays[:, 0] / np.maximum(-rays[:, 0] @ up, 0.01)[:, None]
    outward = ankles - (ankles @ up)[:, None] * up
    reach = (outward**2).sum(axis=1)[:, None] / np.einsum("nji,ni->nj", rays, outward)
    bones = np.linalg.norm(np.diff(rays * reach[..., None], axis=1), axis=-1)
    lengths = bones.sum(axis=1) - bones[:, 2]  # In units of the camera's height above the ankle.
    return np.asarray(lengths / (EAR_HEIGHT - ANKLE_HEIGHT + lengths * ANKLE_HEIGHT))
