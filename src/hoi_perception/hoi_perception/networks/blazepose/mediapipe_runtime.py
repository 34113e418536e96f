"""The other pose estimator: BlazePose on MediaPipe's own runtime."""

import warnings
import weakref
from typing import Any

import cv2
import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.networks.interfaces import Pose
from hoi_perception.settings import DeviceSettings
from hoi_perception.util.arrays import Floats, Image, Ints
from hoi_perception.util.errors import import_extra

FIRST_MARGIN = 0.1
WINDOW_MARGIN = 0.4
"""Round a person's box, as shares of its longer side."""


class MediaPipeGraph:
    """MediaPipe Pose as it comes: it picks one person in the image, and tracks them."""

    def __init__(self) -> None:
        # Only releases that send no usage metrics have this module.
        self._graph = import_extra("mediapipe.python.solutions.pose", extra="mediapipe").Pose()
        weakref.finalize(self, self._graph.close)  # Or its 100 MB are never freed.
        self._is_tracking = False
        warnings.filterwarnings("ignore", "SymbolDatabase.GetPrototype")  # On every frame.

    def process(self, image: Image) -> Pose | None:
        result = self._graph.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
        self._is_tracking = result.pose_landmarks is not None
        if not self._is_tracking:
            return None
        in_image = _table(result.pose_landmarks)
        size = np.array(image.shape[1::-1], dtype=np.float32)
        hips_m = _table(result.pose_world_landmarks)[:, :3]
        return Pose(in_image[:, :2] * size, in_image[:, 3], hips_m)

    def forget(self) -> None:
        if self._is_tracking:
            self._graph.reset()
            self._is_tracking = False


class MediaPipePose:
    def __init__(self, _settings: DeviceSettings) -> None:
        self._spare = [MediaPipeGraph()]  # So that a missing library is reported at the start.

    def pose_tracker(self) -> "MediaPipeTracker":
        graph = self._spare.pop() if self._spare else MediaPipeGraph()
        pose_tracker = MediaPipeTracker(graph)
        # A graph takes long to start, so the next person reuses it.
        weakref.finalize(pose_tracker, self._spare.append, graph)
        return pose_tracker


class MediaPipeTracker:
    """MediaPipe cannot be told whom to follow, so each person's graph sees a window around them."""

    def __init__(self, graph: MediaPipeGraph) -> None:
        self._graph = graph

    def find(self, image: Image, time_s: float, xyxy: Floats) -> Pose | None:
        self._graph.forget()
        self._window = _grown(xyxy, WINDOW_MARGIN, image)
        alone = np.zeros_like(image)
        near = _grown(xyxy, FIRST_MARGIN, image)
        _part(alone, near)[:] = _part(image, near)
        return self._look(alone)

    def follow(self, image: Image, time_s: float) -> Pose | None:
        pose = self._look(image)
        if pose is None:
            return None
        extent = pose.extent((image.shape[1], image.shape[0]))
        near = _grown(extent, FIRST_MARGIN, image)
        if (near[:2] < self._window[:2]).any() or (near[2:] > self._window[2:]).any():
            return self.find(image, time_s, extent)
        return pose

    def _look(self, image: Image) -> Pose | None:
        view = _part(image, self._window)
        pose = self._graph.process(view) if view.size else None
        if pose is None:
            return None
        corner = self._window[:2].astype(np.float32)
        return Pose(pose.landmarks_px + corner, pose.visibility, pose.landmarks_hips_m)


def _table(landmarks: Any) -> Floats:
    rows = [(point.x, point.y, point.z, point.visibility) for point in landmarks.landmark]
    return np.array(rows, dtype=np.float32)


def _grown(xyxy: Floats, margin: float, image: Image) -> Ints:
    grown = xyxy + margin * boxes.sizes(xyxy).max() * np.array([-1, -1, 1, 1])
    return boxes.clipped(grown, (image.shape[1], image.shape[0])).astype(np.intp)


def _part(image: Image, xyxy: Ints) -> Image:
    return image[xyxy[1] : xyxy[3], xyxy[0] : xyxy[2]]
