"""The default pose estimator: BlazePose on OpenVINO, with region tracking and smoothing."""

import math
from collections.abc import Iterator

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.networks.blazepose.networks import (
    BODY_POINTS,
    MARGIN,
    LandmarkNetwork,
    Landmarks,
    Region,
    RegionDetector,
)
from hoi_perception.networks.interfaces import Pose
from hoi_perception.settings import DeviceSettings
from hoi_perception.util.arrays import Floats, Image

GOOD_FIT = 0.8
POOR_FIT = 0.5
VISIBILITY_LAG_S = 0.316
"""MediaPipe's 0.1 a frame at 30 fps, as a time, so that it holds at any frame rate."""

# MediaPipe's filter settings: the body's landmarks, then the two alignment points.
_MIN_CUTOFF_HZ = np.array([[0.05]] * BODY_POINTS + [[0.01]] * 2, dtype=np.float32)
_BETA = np.array([[80]] * BODY_POINTS + [[10]] * 2, dtype=np.float32)
SPEED_CUTOFF_HZ = 1.0


class BlazePose:
    def __init__(self, settings: DeviceSettings) -> None:
        self.detector = RegionDetector(settings.device)
        self.network = LandmarkNetwork(settings.device)

    def pose_tracker(self) -> "BlazePoseTracker":
        return BlazePoseTracker(self)

    def locate(self, image: Image, xyxy: Floats) -> Landmarks | None:
        """The landmarks that best fit the person in the box."""
        best, best_fit = None, POOR_FIT
        for region in self._regions(image, xyxy):
            first = self.network.landmarks(image, region)
            # The network aligns its own region better than any first guess does.
            found = first and (
                self.network.landmarks(image, _next_region(first.points_px)) or first
            )
            if found and (fit := _pose(found).fit(xyxy) * found.score) > best_fit:
                best, best_fit = found, fit
            if best_fit >= GOOD_FIT:
                break
        return best

    def _regions(self, image: Image, xyxy: Floats) -> Iterator[Region]:
        yield from self.detector.regions(image, xyxy)[:2]
        # Fallbacks when no face is found: upright, cut off at the waist, or lying either way.
        centre, (width, height) = boxes.centres(xyxy), boxes.sizes(xyxy).tolist()
        yield Region(centre, max(width, height) * MARGIN)
        if height < 2 * width:
            yield Region(centre + np.array([0, height / 2]), 2 * height * MARGIN)
        if width > height:
            yield from (Region(centre, width * MARGIN, side * math.pi / 2) for side in (1, -1))


class BlazePoseTracker:
    def __init__(self, blazepose: BlazePose) -> None:
        self._blazepose = blazepose

    def find(self, image: Image, time_s: float, xyxy: Floats) -> Pose | None:
        found = self._blazepose.locate(image, xyxy)
        if found is None:
            return None
        self._time_s = time_s
        self._region = _next_region(found.points_px)
        self._points = OneEuroFilter(found.points_px, _MIN_CUTOFF_HZ, _BETA)
        self._shape = OneEuroFilter(found.hips_m, 0.1, 40)
        self._visibility = found.visibility
        return _pose(found)

    def follow(self, image: Image, time_s: float) -> Pose | None:
        found = self._blazepose.network.landmarks(image, self._region)
        if found is None:
            return None
        elapsed_s, self._time_s = max(time_s - self._time_s, 1e-3), time_s
        body_px = _next_region(found.points_px).side_px / MARGIN
        points_px = self._points.update(found.points_px, elapsed_s, body_px)
        self._region = _next_region(points_px)
        kept = math.exp(-elapsed_s / VISIBILITY_LAG_S)
        self._visibility = kept * self._visibility + (1 - kept) * found.visibility
        hips_m = self._shape.update(found.hips_m, elapsed_s)
        return Pose(points_px[:BODY_POINTS], self._visibility, hips_m)


def _next_region(points_px: Floats) -> Region:
    return Region.around(*points_px[BODY_POINTS:])


def _pose(found: Landmarks) -> Pose:
    return Pose(found.points_px[:BODY_POINTS], found.visibility, found.hips_m)


class OneEuroFilter:
    """Casiez and others, 2012: smooths strongly at rest, and lags little in motion."""

    def __init__(self, first: Floats, min_cutoff_hz: Floats | float, beta: Floats | float) -> None:
        self._min_cutoff_hz = min_cutoff_hz
        self._beta = beta
        self._raw = self._smooth = first
        self._speed = np.zeros_like(first)

    def update(self, values: Floats, elapsed_s: float, unit: float = 1.0) -> Floats:
        """Speed is measured in `unit`s a second."""
        turn = 2 * math.pi * elapsed_s
        speed = (values - self._raw) / (unit * elapsed_s)
        self._speed += (speed - self._speed) * (1 - 1 / (1 + turn * SPEED_CUTOFF_HZ))
        cutoff_hz = self._min_cutoff_hz + self._beta * np.abs(self._speed)
        self._smooth = values + (self._smooth - values) / (1 + turn * cutoff_hz)
        self._raw = values
        return self._smooth
