"""The detection stage: people and objects, on keyframes."""

import logging
import time
from dataclasses import replace

from hoi_perception.geometry import boxes
from hoi_perception.records import DetectionRequest, Detections, Frame
from hoi_perception.settings import DetectionSettings
from hoi_perception.stages.detection.detector import FrameDetector, merged
from hoi_perception.stages.detection.orientation import Orientation, UnclearRotationError
from hoi_perception.stages.detection.schedule import DetectionSchedule, tiles
from hoi_perception.stages.upright import turned_detections

LIVE_BUSY_SHARE = 0.6
"""On a slow machine, live detection backs off to this share of the time so that pose keeps up."""
NEAR_PERSON_SHARE = 0.25
"""A photo with a person of this share of its size is no distant view, and needs no tiles."""
UNCLEAR_REST_S = 3.0

log = logging.getLogger(__name__)


class DetectionStage:
    def __init__(self, settings: DetectionSettings, live: bool = False) -> None:
        self.schedule = DetectionSchedule(settings)
        self._detector = FrameDetector(settings)
        self._orientation = Orientation(settings, self._detector.siglip)
        self._pixels = settings.detector_pixels
        self._live = live

    def process(self, frame: Frame) -> Detections | None:
        request = self.schedule.next(frame)
        if request is None:
            return None
        return self.detect_live(frame, request) if self._live else self.detect(frame, request)

    def detect_live(self, frame: Frame, request: DetectionRequest) -> Detections | None:
        started = time.monotonic()
        try:
            detections = self.detect(frame, request)
        except UnclearRotationError as error:  # TF may yet tell.
            log.warning("%s. Nobody is detected until then.", error)
            self.schedule.request(request)
            self.schedule.rest_s = UNCLEAR_REST_S
            return None
        self.schedule.rest_s = (time.monotonic() - started) / LIVE_BUSY_SHARE
        return detections

    def detect(self, frame: Frame, request: DetectionRequest) -> Detections:
        turn = self._orientation.turn(frame)
        upright = replace(frame, image=turn.image(frame.image))
        if request.region_xyxy is not None:
            detections = self._detector.detect_in(upright, turn.boxes(request.region_xyxy))
        else:
            detections = self._detector.detect(upright)
            largest_px = boxes.sizes(detections.people_xyxy).max(initial=0)
            if frame.is_photo and largest_px < NEAR_PERSON_SHARE * min(frame.size):
                parts = tiles(turn.size, self._pixels)
                detections = merged(
                    detections, [self._detector.detect_in(upright, p) for p in parts]
                )
        return turned_detections(replace(detections, quarter_turns=turn.quarters), turn.inverse)
