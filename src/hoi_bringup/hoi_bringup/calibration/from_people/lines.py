"""A room's straight lines, most of which are vertical or run along one of two square walls."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats, Image

_DETECTION_PX = 1280
"""The longer side at which lines are detected."""
_SHORTEST = 0.02
"""As a share of the longer side, which is the unit of all image coordinates here."""
_MAX_SEGMENTS = 300
_END_SIGMA = 0.0006
_BUILDING_SIGMA_RAD = 0.006
"""Furniture and lenses are not quite true."""
_ALIGNED_ODDS = 0.7
"""That a segment runs along a given axis of the room, against none."""
_INDEPENDENCE = 0.3
"""The segments of one door frame or one blind share their errors, so each counts this much."""
_VOTERS = 50
_CHANCE_SHARE = 0.25
"""Of the segments, about this many follow some three axes by chance."""


def find_segments_px(image: Image) -> Floats:
    """(segments, 2, 2): the ends of the longest."""
    scale = min(_DETECTION_PX / max(image.shape), 1.0)
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found = cv2.createLineSegmentDetector().detect(small)[0]
    ends = np.empty((0, 2, 2)) if found is None else (found.reshape(-1, 2, 2) + 0.5) / scale - 0.5
    spans = np.abs(ends[:, 1] - ends[:, 0])
    # The edges of a frame, a letterbox or a caption are the image's, not the room's.
    margin = 0.01 * max(image.shape)
    is_at_border = ((ends < margin) | (ends > np.subtract(image.shape[1::-1], margin))).all(axis=1)
    lengths = np.where(is_at_border.any(axis=1), 0, np.hypot(*spans.T))
    longest = np.argsort(-lengths)[:_MAX_SEGMENTS]
    return np.asarray(ends[longest[lengths[longest] > _SHORTEST * max(image.shape)]], np.float64)


class Lines:
    """Vanishing points are homogeneous: a direction d gives (f d.x, f d.y, d.z)."""

    def __init__(self, ends: Floats) -> None:
        """(segments, 2, 2), undistorted and from the principal point, longest first."""
        self._middles = ends.mean(axis=1)
        spans = ends[:, 1] - ends[:, 0]
        lengths = np.hypot(*spans.T)
        points = np.pad(ends, ((0, 0), (0, 0), (0, 1)), constant_values=1)
        self._lines = np.cross(points[:, 0], points[:, 1]) / lengths[:, None]
        self._sigmas_rad = np.hypot(_END_SIGMA * 2**0.5 / lengths, _BUILDING_SIGMA_RAD)
        self._peaks = _ALIGNED_ODDS * np.pi / (self._sigmas_rad * np.sqrt(2 * np.pi))

    def __len__(self) -> int:
        return len(self._lines)

    def odds(self, vanishing_points: Floats) -> Floats:
        """(..., segments): that each points at each of (..., 3) points, against at none."""
        x, y, w = (vanishing_points[..., axis, None] for axis in range(3))
        distances2 = (x - w * self._middles[:, 0]) ** 2 + (y - w * self._middles[:, 1]) ** 2
        sines2 = (vanishing_points @ self._lines.T) ** 2 / (distances2 + 1e-12)
        return np.asarray(self._peaks / (1 + sines2 / (6 * self._sigmas_rad**2)) ** 3.5)

    def support(self, odds: Floats) -> Floats:
        """The log likelihood of odds that are summed over the room's axes."""
        return np.asarray(_INDEPENDENCE * np.log1p(odds).sum(axis=-1))

    def aligned(self, vanishing_points: Floats) -> int:
        """How many point at one of (3, 3) points; 0 if chance could explain them."""
        count = int((self.odds(vanishing_points).sum(axis=0) > 5).sum())
        return count if count > _CHANCE_SHARE * len(self) + 2 * len(self) ** 0.5 else 0

    def crossings(self, near: Floats, within_rad: float) -> Floats:
        """Where the longest segments that point roughly at `near` meet each other."""
        towards = near[:2] - near[2] * self._middles
        sines = np.abs(self._lines @ near) / np.hypot(*towards.T)
        voters = self._lines[sines < np.sin(within_rad)][:_VOTERS]
        first, second = np.triu_indices(len(voters), 1)
        points = np.cross(voters[first], voters[second])
        return np.asarray(points[np.linalg.norm(points, axis=1) > 1e-6])


def walls_yaw_rad(segments_px: Floats, intrinsics: Intrinsics, pose: Transform) -> float | None:
    """The direction of the room's walls in a placed camera's frame, up to quarter turns."""
    focal = intrinsics.matrix[0, 0] / max(intrinsics.size)
    lines = Lines(intrinsics.rays(segments_px)[..., :2] * focal)
    yaws_rad = np.radians(np.arange(0, 90, 0.25))
    axes = Rotation.from_euler("z", -yaws_rad[:, None]).as_matrix()
    points = axes @ pose.rotation * (focal, focal, 1)
    best = int(lines.support(lines.odds(points).sum(axis=1)).argmax())
    return float(yaws_rad[best]) if lines.aligned(points[best]) else None
