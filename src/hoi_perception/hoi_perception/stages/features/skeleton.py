"""A skeleton normalised by shoulder width, and helpers for the scale-invariant features."""

import math

import numpy as np

from hoi_perception.geometry.landmarks import EARS, HIPS, MOUTH, SHOULDERS, Landmark
from hoi_perception.records import Body
from hoi_perception.util.arrays import Floats

Point = list[float]


class NormalisedSkeleton:
    """Points are plain lists: on a few dozen numbers that is many times quicker than NumPy."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.has_pose = body.has_pose
        self.unit_px = body.shoulder_width_px
        self.points: list[Point] = (body.landmarks_px / self.unit_px).tolist()
        """In shoulder widths, on the image's axes."""
        self.metres: list[Point] = body.landmarks_hips_m.tolist()
        self.visibility: list[float] = body.visibility.tolist()
        self.hands: list[Point] = (body.hands_px / self.unit_px).tolist()
        self.hand_visibility: list[float] = body.hand_visibility.tolist()
        self.nose = self.points[Landmark.NOSE]
        self.mouth, self.head, self.chest, self.hips = (
            middle(self.points, pair) for pair in (MOUTH, EARS, SHOULDERS, HIPS)
        )


def middle(points: list[Point], pair: list[int]) -> Point:
    return [
        (left + right) / 2 for left, right in zip(points[pair[0]], points[pair[1]], strict=True)
    ]


def near(distance: float, reach: float) -> float:
    """1 at no distance, fading to about a third at `reach`."""
    return math.exp(-((distance / reach) ** 2))


def descent(start: Point, end: Point) -> float:
    """1 for a limb that points straight down, 0 for a level one, -1 for straight up."""
    return (end[1] - start[1]) / max(math.dist(start, end), 1e-6)


def straightness(first: Point, joint: Point, last: Point) -> float:
    """1 for a straight joint, 0 for one folded shut."""
    return math.dist(first, last) / max(math.dist(first, joint) + math.dist(joint, last), 1e-6)


def either_side(left: list[float], right: list[float]) -> list[float]:
    """The larger and the smaller of each measure, which a mirror does not change."""
    return [*map(max, left, right), *map(min, left, right)]


def vector(values: list[float], skeleton: NormalisedSkeleton) -> Floats:
    """All zeros for a person with no pose."""
    return np.array(values, dtype=np.float32) * skeleton.has_pose
