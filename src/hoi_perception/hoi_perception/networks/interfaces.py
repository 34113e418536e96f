"""What a detector, an appearance network and a pose estimator provide.

An instance is used by one thread at a time. `settings.py` lists the implementations by name.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.records import ScoreThresholds
from hoi_perception.util.arrays import Floats, Image

MIN_SCORE = 0.05
"""Held objects are often barely visible, so detectors report everything down to this score."""


@dataclass(frozen=True, slots=True)
class RawDetections:
    names: tuple[str, ...]
    """COCO's names."""
    scores: Floats
    xyxy: Floats


class Detector(Protocol):
    thresholds: ScoreThresholds

    def detect(self, image: Image, is_region: bool = False) -> RawDetections:
        """A region is a small part of a frame, which may be given fewer pixels."""


class AppearanceNetwork(Protocol):
    fingerprint: str
    """Stored in models. It must change with anything that changes the vectors, such as the crop."""

    def embed(self, image: Image, people_xyxy: Floats) -> Floats:
        """(people, length), each row of unit length."""


@dataclass(frozen=True, slots=True)
class Pose:
    """The fields mean what they do in `records.Body`."""

    landmarks_px: Floats
    visibility: Floats
    landmarks_hips_m: Floats

    def extent(self, image_size: tuple[int, int]) -> Floats:
        """The box around the landmarks, as far as it lies in the image."""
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


class PoseTracker(Protocol):
    """Tracks one person's pose, with its own region of interest and filters."""

    def find(self, image: Image, time_s: float, xyxy: Floats) -> Pose | None:
        """Restarts on the person in the box."""

    def follow(self, image: Image, time_s: float) -> Pose | None:
        """The same person in the next frame. After None, only `find` is called."""


class PoseEstimator(Protocol):
    def pose_tracker(self) -> PoseTracker: ...
