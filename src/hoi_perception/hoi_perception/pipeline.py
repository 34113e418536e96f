"""One camera's stages, chained with no ROS."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import starmap

from hoi_perception.networks.runtime import STREAMS
from hoi_perception.records import WHOLE, Bodies, Detections, Frame, Interactions, PairFeatures
from hoi_perception.settings import FeatureSettings, PerceptionSettings
from hoi_perception.stages.appearance import AppearanceStage, Embeddings
from hoi_perception.stages.classification.classifier import create_classifier
from hoi_perception.stages.detection.stage import DetectionStage
from hoi_perception.stages.features.stage import FeatureStage
from hoi_perception.stages.privacy import PrivacyMask
from hoi_perception.stages.tracking.stage import TrackingStage
from hoi_perception.util.per_thread import per_thread
from hoi_perception.util.read_ahead import read_ahead

LOOK_AHEAD_PIXELS = 24 * 1280 * 720
"""Limits the buffered frames, which take most of the memory for a large video."""
LOOK_AHEAD_FRAMES = 48


class BodyPipeline:
    """From frames to tracked people with their appearance. The frames come back masked."""

    def __init__(
        self, settings: FeatureSettings, needs_objects: Callable[[], bool] = lambda: True
    ) -> None:
        self._settings, self._needs_objects = settings, needs_objects
        self._mask = PrivacyMask(settings)
        self._detection = DetectionStage(settings)
        self._tracking = TrackingStage(settings, self._detection.schedule.request)
        self._appearance = AppearanceStage(settings)

    def process(self, frame: Frame) -> tuple[Frame, Bodies]:
        frame, bodies, embeddings = self._start(self._mask.apply(frame), None)
        return frame, self._appearance.finish(bodies, embeddings)

    def run(self, frames: Iterable[Frame], live: bool = False) -> Iterator[tuple[Frame, Bodies]]:
        """For a recording, a faster `process`. Live, the large networks never hold a frame up."""
        self._appearance.live = live
        return self._run_live(frames) if live else self._run_recording(frames)

    def _start(
        self, frame: Frame, detected: Future[Detections] | None
    ) -> tuple[Frame, Bodies, Embeddings]:
        bodies = self._track(
            frame, detected.result() if detected else self._detection.process(frame)
        )
        return frame, bodies, self._appearance.start(frame, bodies)

    def _track(self, frame: Frame, detections: Detections | None) -> Bodies:
        if detections is not None:
            self._tracking.observe(detections)
        self._tracking.needs_objects = self._needs_objects()
        return self._tracking.process(frame)

    def _run_recording(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, Bodies]]:
        """Tracking does not depend on appearance, so it runs ahead, and decoding ahead of it."""
        pool = ThreadPoolExecutor(STREAMS, "detection")
        stage = per_thread(partial(DetectionStage, self._settings))

        def detect(photo: Frame) -> Detections:
            return stage().detect(photo, WHOLE)

        # Photos are unrelated, so several are searched at once.
        masked = map(self._mask.apply, frames)
        submitted = (
            (each, pool.submit(detect, each) if each.is_photo else None) for each in masked
        )
        decoded = read_ahead(submitted, lambda it: 4 * _share_of_look_ahead(it[0]))
        started = read_ahead(starmap(self._start, decoded), lambda it: _share_of_look_ahead(it[0]))
        try:
            for frame, bodies, embeddings in started:
                yield frame, self._appearance.finish(bodies, embeddings)
        finally:
            started.close()
            decoded.close()
            pool.shutdown(cancel_futures=True)

    def _run_live(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, Bodies]]:
        running: Future[Detections | None] | None = None
        with ThreadPoolExecutor(1, "detection") as pool:
            for frame in map(self._mask.apply, frames):
                if running is None and (request := self._detection.schedule.next(frame)):
                    running = pool.submit(self._detection.detect_live, frame, request)
                detections = None
                if running is not None and (running.done() or self._settings.every_frame):
                    detections, running = running.result(), None
                yield frame, self._appearance.process(frame, self._track(frame, detections))


def _share_of_look_ahead(frame: Frame) -> float:
    return max(frame.size[0] * frame.size[1] / LOOK_AHEAD_PIXELS, 1 / LOOK_AHEAD_FRAMES)


class FeaturePipeline:
    """From frames to features: all that training and teaching need."""

    def __init__(
        self, settings: FeatureSettings, needs_objects: Callable[[], bool] = lambda: True
    ) -> None:
        self._bodies, self._features = BodyPipeline(settings, needs_objects), FeatureStage()

    def process(self, frame: Frame) -> tuple[Frame, PairFeatures]:
        frame, bodies = self._bodies.process(frame)
        return frame, self._features.process(bodies)

    def run(
        self, frames: Iterable[Frame], live: bool = False
    ) -> Iterator[tuple[Frame, PairFeatures]]:
        for frame, bodies in self._bodies.run(frames, live):
            yield frame, self._features.process(bodies)


class Pipeline:
    """From frames to interactions."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self._classifier = create_classifier(settings)
        self._features = FeaturePipeline(settings, lambda: self._classifier.needs_objects)
        self.classes = self._classifier.classes

    def process(self, frame: Frame) -> Interactions:
        frame, features = self._features.process(frame)
        return self._classifier.process(features, frame)

    def run(
        self, frames: Iterable[Frame], live: bool = False
    ) -> Iterator[tuple[Frame, Interactions]]:
        for frame, features in self._features.run(frames, live):
            yield frame, self._classifier.process(features, frame)
