"""The detection stage: people, their appearance and objects, on keyframes."""

import time

from hoi_perception.records import Detections, Frame
from hoi_perception.settings import DetectionSettings
from hoi_perception.stages.detection.frame_detector import FrameDetector
from hoi_perception.stages.detection.keyframes import KeyframeRule

LIVE_BUSY_SHARE = 0.6
"""On a slow machine, live detection backs off to this share of the time so that pose keeps up."""


class DetectionStage:
    def __init__(self, settings: DetectionSettings, live: bool = False) -> None:
        self.detector = FrameDetector(settings)
        self.keyframes = KeyframeRule(settings)
        self._interval_s = settings.keyframe_interval_s
        self._live = live

    def process(self, frame: Frame) -> Detections | None:
        if not self.keyframes.accepts(frame):
            return None
        return self.detect_live(frame) if self._live else self.detector.detect(frame)

    def detect_live(self, frame: Frame) -> Detections:
        """A live result is late by the time it took, so the next look starts that much sooner."""
        started = time.monotonic()
        detections = self.detector.detect(frame)
        took_s = time.monotonic() - started
        self.keyframes.interval_s = max(self._interval_s - took_s, took_s / LIVE_BUSY_SHARE)
        return detections
