"""What a pose back end provides."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hoi_perception.arrays import Floats, Image
from hoi_perception.geometry import boxes


@dataclass(frozen=True, slots=True)
class Pose:
    """The fields mean what they do in `records.Body`."""

    landmarks_px: Floats
    visibility: Floats
    landmarks_hips_m: Floats

    def extent(self, image_size: tuple[int, int]) -> Floats:
        """The box round the landmarks, as far as it lies in the picture."""
        corners = np.concatenate([self.landmarks_px.min(axis=0), self.landmarks_px.max(axis=0)])
        return boxes.clipped(corners, image_size)

    def fit(self, xyxy: Floats) -> float:
        """How likely this is the pose of the person in the box, from 0 to 1."""
        size = np.maximum(boxes.sizes(xyxy), 1)
        offsets = np.abs(self.landmarks_px - boxes.centres(xyxy)) / size
        inside = (offsets < 0.55).all(axis=1)
        if not inside.any():
            return 0.0
        share_inside = self.visibility[inside].sum() / max(self.visibility.sum(), 1e-6)
        span = np.ptp(self.landmarks_px[inside], axis=0) / size
        return float(share_inside * min(1.0, span.max() / 0.7))


class PoseFollower(Protocol):
    """Follows one person, with their own region and filters."""

    def find(self, image: Image, time_s: float, xyxy: Floats) -> Pose | None:
        """Starts afresh on the person in the box."""

    def follow(self, image: Image, time_s: float) -> Pose | None:
        """The same person in the next frame. After None, only `find` is called."""


class PoseEstimator(Protocol):
    """Serves one thread at a time."""

    def follower(self) -> PoseFollower: ...
