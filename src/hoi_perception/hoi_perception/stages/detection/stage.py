"""The detection stage: people, their appearance and objects, on keyframes."""

import time
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.networks.interfaces import Detector
from hoi_perception.records import Detections, Frame, ObjectDetection
from hoi_perception.settings import DETECTORS, DetectionSettings
from hoi_perception.stages.appearance import MIN_PERSON_SCORE, AppearanceStage
from hoi_perception.stages.detection.keyframes import KeyframeRule
from hoi_perception.util.arrays import Floats

SAME_PERSON_IOU = 0.6
LIVE_BUSY_SHARE = 0.6
"""On a slow machine, live detection backs off to this share of the time so that pose keeps up."""


def create_detector(settings: DetectionSettings) -> Detector:
    """Anything but a known name is the path of a YOLO."""
    if settings.detector in DETECTORS:
        detector: Detector = resolve_name(DETECTORS[settings.detector])(settings)
        return detector
    from hoi_perception.networks.yolo.detector import YoloDetector

    return YoloDetector(Path(settings.detector), settings.device)


class FrameDetector:
    """Runs the detector and then the appearance stage. Stateless, but for one thread at a time."""

    def __init__(self, settings: DetectionSettings) -> None:
        self._max_people = settings.max_people
        self._detector = create_detector(settings)
        self._appearance = AppearanceStage(settings, self._detector.thresholds)

    def detect(self, frame: Frame, near_xyxy: Floats | None = None) -> Detections:
        """With `near_xyxy`, people who do not touch that box are left out."""
        raw = self._detector.detect(frame.image)
        is_person = np.array([name == "person" for name in raw.names], dtype=bool)
        has_area = boxes.sizes(raw.xyxy).min(axis=1) >= 1
        objects = tuple(
            ObjectDetection(raw.names[index], float(raw.scores[index]), raw.xyxy[index])
            for index in np.flatnonzero(~is_person & has_area)
        )
        if near_xyxy is not None:
            is_person &= boxes.intersections(raw.xyxy, near_xyxy[None])[:, 0] > 0
        people = _distinct_people(raw.xyxy, raw.scores * (is_person & has_area))
        people = people[: self._max_people]
        xyxy, scores, thresholds = raw.xyxy[people], raw.scores[people], self._detector.thresholds
        no_appearance = np.empty((len(people), 0), dtype=np.float32)
        detections = Detections(frame.time_s, xyxy, scores, no_appearance, "", objects, thresholds)
        return self._appearance.process(frame, detections, raw)


def _distinct_people(xyxy: Floats, scores: Floats) -> list[int]:
    """Non-maximum suppression, which also drops a box around part of a person. Best first."""
    kept: list[int] = []
    for index in np.argsort(-scores)[: np.count_nonzero(scores >= MIN_PERSON_SCORE)]:
        box, others = xyxy[index, None], xyxy[kept]
        smaller = np.minimum(boxes.areas(box), boxes.areas(others))
        nested = boxes.intersections(box, others)[0] > 0.85 * smaller
        repeated = boxes.iou(box, others)[0] > SAME_PERSON_IOU
        if not (repeated | (nested & (scores[index] < 0.9))).any():
            kept.append(int(index))
    return kept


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
        """Shortens the keyframe interval by the detector's latency, to make up for it."""
        started = time.monotonic()
        detections = self.detector.detect(frame)
        took_s = time.monotonic() - started
        self.keyframes.interval_s = max(self._interval_s - took_s, took_s / LIVE_BUSY_SHARE)
        return detections
