"""The pipelines that one would build by hand: YOLO, MediaPipe Pose and a logistic model.

Each takes frames, and yields for every frame whether it saw a person's pose.
"""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from hoi_bringup.bench.hardware import core_count
from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import Landmark
from hoi_perception.networks.blazepose.mediapipe_runtime import MediaPipeGraph
from hoi_perception.networks.interfaces import RawDetections
from hoi_perception.networks.runtime import STREAMS
from hoi_perception.networks.yolo.checkpoint import ultralytics_tasks
from hoi_perception.networks.yolo.detector import YoloDetector, decoded
from hoi_perception.records import Frame
from hoi_perception.util.arrays import Floats

CLASSES = 6
FRAMES_AHEAD = 4 * STREAMS


class PaperRecipe:
    """The paper's steps, one after another. YOLOv5s is untrained, which costs it no time."""

    def __init__(self) -> None:
        tasks = ultralytics_tasks()
        import torch

        torch.set_num_threads(core_count())  # Importing ultralytics leaves it one thread.
        self._network = tasks.DetectionModel("yolov5s.yaml", verbose=False).eval()
        self._network.fuse(verbose=False)
        self._rest = _PoseAndLogistic()

    def __call__(self, frames: Iterable[Frame]) -> Iterator[bool]:
        import torch

        for frame in frames:
            pixels = cv2.dnn.blobFromImage(frame.image, 1 / 255, swapRB=True)
            with torch.inference_mode():
                output = self._network(torch.from_numpy(pixels))[0][0].numpy()
            _, scores, xyxy = decoded(output, len(self._network.names))
            yield self._rest.process(
                frame, xyxy[scores >= YoloDetector.thresholds.confident_object]
            )


class TunedPeer:
    """Detects several frames ahead on OpenVINO's streams while pose runs, so no core is idle."""

    def __init__(self, yolo: Path) -> None:
        self._detectors = [YoloDetector(yolo, "CPU") for _ in range(STREAMS)]
        self._threads = [ThreadPoolExecutor(1) for _ in self._detectors]
        self._rest = _PoseAndLogistic()

    def __call__(self, frames: Iterable[Frame]) -> Iterator[bool]:
        lanes = itertools.cycle(zip(self._threads, self._detectors, strict=True))
        started: deque[tuple[Frame, Future[RawDetections]]] = deque()
        for frame, (thread, detector) in zip(frames, lanes, strict=False):
            started.append((frame, thread.submit(detector.detect, frame.image)))
            if len(started) > FRAMES_AHEAD:
                yield self._finish(*started.popleft())
        yield from itertools.starmap(self._finish, started)

    def _finish(self, frame: Frame, detection: Future[RawDetections]) -> bool:
        found = detection.result()
        return self._rest.process(
            frame, found.xyxy[found.scores >= YoloDetector.thresholds.confident_object]
        )


class _PoseAndLogistic:
    """The paper's features for every object, through a logistic model with arbitrary weights."""

    def __init__(self) -> None:
        self._pose = MediaPipeGraph()
        self._previous: Floats = np.zeros((len(Landmark), 2))
        self._weights = np.random.default_rng(0).normal(0, 1e-4, (4 * len(Landmark) + 6, CLASSES))

    def process(self, frame: Frame, objects_xyxy: Floats) -> bool:
        pose = self._pose.process(frame.image)
        if pose is None:
            return False
        c_s, c_o = pose.landmarks_px, boxes.centres(objects_xyxy)
        d_s = np.linalg.norm(c_s - self._previous, axis=1)
        d_so = np.linalg.norm(c_s - c_o[:, None], axis=2)
        person = np.tile(np.concatenate([c_s.mean(axis=0), c_s.ravel(), d_s]), (len(c_o), 1))
        odds = np.exp(np.hstack([person, c_o, boxes.sizes(objects_xyxy), d_so]) @ self._weights)
        self.probabilities = odds / odds.sum(axis=1, keepdims=True)
        self._previous = c_s
        return True
