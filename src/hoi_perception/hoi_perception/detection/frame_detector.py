"""One frame's people, with their appearance, and its objects."""

from pathlib import Path

import numpy as np

from hoi_perception.arrays import Floats
from hoi_perception.detection.appearance import FINGERPRINT, AppearanceExtractor
from hoi_perception.detection.detector import CERTAIN_SCORE, Detector
from hoi_perception.detection.detr import DetrDetector
from hoi_perception.detection.second_look import SecondLook
from hoi_perception.geometry import boxes
from hoi_perception.records import Detections, Frame, SeenObject
from hoi_perception.settings import DetectionSettings

PERSON_SCORE = 0.5
SECOND_LOOK_SCORE = 0.85
UNLIKE_A_PERSON = 0.25
SAME_PERSON_IOU = 0.6


class FrameDetector:
    """Remembers nothing, and serves one thread at a time."""

    def __init__(self, settings: DetectionSettings) -> None:
        self._max_people = settings.max_people
        self._detector: Detector
        self._appearance = None
        if settings.detector == "detr":
            self._detector = DetrDetector(settings.device, settings.detector_pixels)
            self._appearance = AppearanceExtractor(settings.device)
            self._second_look = SecondLook()
        else:
            from hoi_perception.detection.yolo import YoloDetector

            self._detector = YoloDetector(Path(settings.detector), settings.device)

    def detect(self, frame: Frame, near_xyxy: Floats | None = None) -> Detections:
        """With `near_xyxy`, people who do not touch that box are not worth describing."""
        found = self._detector.detect(frame.image)
        is_person = np.array([name == "person" for name in found.names], dtype=bool)
        has_area = boxes.sizes(found.xyxy).min(axis=1) >= 1
        objects = tuple(
            SeenObject(found.names[index], float(found.scores[index]), found.xyxy[index])
            for index in np.flatnonzero(~is_person & has_area)
        )
        if near_xyxy is not None:
            is_person &= boxes.intersections(found.xyxy, near_xyxy[None])[:, 0] > 0
        people = _distinct_people(found.xyxy, found.scores * (is_person & has_area))
        people = people[: self._max_people]
        if self._appearance is None:
            xyxy, nothing = found.xyxy[people], np.empty((len(people), 0), dtype=np.float32)
            return Detections(frame.time_s, xyxy, found.scores[people], nothing, "", objects)
        suspect = self._second_look.suspect(found, found.xyxy[people], frame.size)
        if is_doubtful := suspect is not None and len(people) < self._max_people:
            people.append(suspect)
        xyxy, scores = found.xyxy[people], found.scores[people]
        appearance = self._appearance.describe(frame.image, xyxy)
        if is_doubtful:
            scores[-1] = SECOND_LOOK_SCORE * self._second_look.likeness(appearance[-1])
        for index in np.flatnonzero(scores < CERTAIN_SCORE):
            # In a close-up photo clothes fill the box, so only a camera's people are doubted.
            if (
                not frame.is_photo
                and self._second_look.likeness(appearance[index]) < UNLIKE_A_PERSON
            ):
                scores[index] = min(scores[index], PERSON_SCORE)
        kept = scores >= PERSON_SCORE
        return Detections(
            frame.time_s, xyxy[kept], scores[kept], appearance[kept], FINGERPRINT, objects
        )


def _distinct_people(xyxy: Floats, scores: Floats) -> list[int]:
    """Surest first, without second boxes round a person or round part of one."""
    kept: list[int] = []
    for index in np.argsort(-scores)[: np.count_nonzero(scores >= PERSON_SCORE)]:
        box, others = xyxy[index, None], xyxy[kept]
        smaller = np.minimum(boxes.areas(box), boxes.areas(others))
        nested = boxes.intersections(box, others)[0] > 0.85 * smaller
        repeated = boxes.iou(box, others)[0] > SAME_PERSON_IOU
        if not (repeated | (nested & (scores[index] < 0.9))).any():
            kept.append(int(index))
    return kept
