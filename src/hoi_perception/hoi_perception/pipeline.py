"""One camera's stages, chained with no ROS."""

import queue
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from hoi_perception.networks.runtime import STREAMS
from hoi_perception.records import Detections, Frame, Interactions, PairFeatures
from hoi_perception.settings import FeatureSettings, PerceptionSettings
from hoi_perception.stages.classification.classifier import create_classifier
from hoi_perception.stages.detection.stage import DetectionStage, FrameDetector
from hoi_perception.stages.features.stage import FeatureStage
from hoi_perception.stages.tracking.stage import TrackingStage
from hoi_perception.util.read_ahead import read_ahead

LOOK_AHEAD_PIXELS = 32 * 1280 * 720
"""Limits the buffered frames, which take most of the memory for a large video."""


class FeaturePipeline:
    """From frames to features: all that training and teaching need."""

    def __init__(self, settings: FeatureSettings) -> None:
        self._settings = settings
        self._detection = DetectionStage(settings)
        self._pose = TrackingStage(settings)
        self._features = FeatureStage()

    def process(self, frame: Frame) -> PairFeatures:
        return self._after_detection(frame, self._detection.process(frame))

    def run(
        self, frames: Iterable[Frame], live: bool = False
    ) -> Iterator[tuple[Frame, PairFeatures]]:
        """For a recording, a faster `process`. For a live source, detection runs in parallel."""
        return self._run_live(frames) if live else self._run_recording(frames)

    def _after_detection(self, frame: Frame, detections: Detections | None) -> PairFeatures:
        if detections is not None:
            self._pose.observe(detections)
        return self._features.process(self._pose.process(frame))

    def _run_recording(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, PairFeatures]]:
        """Keyframes depend only on pixels, so they are detected in parallel, ahead of pose."""
        idle: queue.SimpleQueue[FrameDetector] = queue.SimpleQueue()
        idle.put(self._detection.detector)
        for _ in range(STREAMS - 1):
            idle.put(FrameDetector(self._settings))

        def detect(frame: Frame) -> Detections:
            detector = idle.get()
            try:
                return detector.detect(frame)
            finally:
                idle.put(detector)

        def schedule(frame: Frame) -> tuple[Frame, Future[Detections] | None]:
            is_keyframe = self._detection.keyframes.accepts(frame)
            return frame, pool.submit(detect, frame) if is_keyframe else None

        def share_of_look_ahead(item: tuple[Frame, Future[Detections] | None]) -> float:
            width, height = item[0].size
            return max(width * height / LOOK_AHEAD_PIXELS, 1 / 48 if item[1] is None else 1 / 8)

        pool = ThreadPoolExecutor(STREAMS, "detection")
        try:
            for frame, future in read_ahead(map(schedule, frames), share_of_look_ahead):
                yield frame, self._after_detection(frame, future.result() if future else None)
        finally:
            pool.shutdown(cancel_futures=True)

    def _run_live(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, PairFeatures]]:
        running: Future[Detections] | None = None
        with ThreadPoolExecutor(1, "detection") as pool:
            for frame in frames:
                if running is None and self._detection.keyframes.accepts(frame):
                    running = pool.submit(self._detection.detect_live, frame)
                detections = None
                if running is not None and (running.done() or self._settings.every_frame):
                    detections, running = running.result(), None
                yield frame, self._after_detection(frame, detections)


class Pipeline:
    """From frames to interactions."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self._classifier = create_classifier(settings)
        self._features = FeaturePipeline(settings)
        self.classes = self._classifier.classes

    def process(self, frame: Frame) -> Interactions:
        return self._classifier.process(self._features.process(frame), frame)

    def run(
        self, frames: Iterable[Frame], live: bool = False
    ) -> Iterator[tuple[Frame, Interactions]]:
        for frame, features in self._features.run(frames, live):
            yield frame, self._classifier.process(features, frame)
