"""Turns a detector's raw boxes into distinct people and objects."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from pkgutil import resolve_name

import cv2
import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.networks.interfaces import Detector, RawDetections
from hoi_perception.networks.siglip.embedder import SiglipEmbedder
from hoi_perception.records import Detections, Frame, ObjectDetection
from hoi_perception.settings import DETECTORS, DetectionSettings
from hoi_perception.stages.detection.verifier import LOOK_ALIKES, MIN_PERSON_SCORE, PersonVerifier
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.images import resized

SAME_PERSON_IOU = 0.6
SCREENS, MIN_SCREEN_SCORE, ON_SCREEN_SHARE = ("tv", "laptop"), 0.8, 0.97
EDGE_SHARE = 0.01
FLAT_LEVELS = 2
COLOUR_BINS = (4, 5, 5)
_COLOUR_RANGES = (0, 256, 98, 158, 98, 158)
"""Of Y, Cr and Cb. Clothes are seldom more vivid, and those that are go to the last bin."""


def create_detector(settings: DetectionSettings) -> Detector:
    """Anything but a known name is the path of a YOLO."""
    if settings.detector in DETECTORS:
        detector: Detector = resolve_name(DETECTORS[settings.detector])(settings)
        return detector
    from hoi_perception.networks.yolo.detector import YoloDetector

    return YoloDetector(Path(settings.detector), settings.device)


class FrameDetector:
    """For upright frames, and for one thread at a time."""

    def __init__(self, settings: DetectionSettings) -> None:
        self.siglip = SiglipEmbedder(settings) if settings.appearance == "siglip" else None
        self._max_people = settings.max_people
        self._detector = create_detector(settings)
        certain = self._detector.thresholds.certain_person  # With 0, the detector is trusted.
        self._verifier = PersonVerifier(self.siglip, certain) if self.siglip and certain else None

    def detect(
        self, frame: Frame, near_xyxy: Floats | None = None, is_region: bool = False
    ) -> Detections:
        """With `near_xyxy`, people who do not touch that box are left out."""
        raw = _without_screen_content(self._detector.detect(frame.image, is_region), frame.image)
        is_person = np.array([name == "person" for name in raw.names], dtype=bool)
        has_area = boxes.sizes(raw.xyxy).min(axis=1) >= 1
        objects = tuple(
            ObjectDetection(raw.names[index], float(raw.scores[index]), raw.xyxy[index])
            for index in np.flatnonzero(~is_person & has_area)
        )
        if near_xyxy is not None:
            is_person &= boxes.intersections(raw.xyxy, near_xyxy[None])[:, 0] > 0
        is_person &= has_area
        people = _distinct_people(raw.xyxy, raw.scores * is_person)
        xyxy, scores = raw.xyxy[people], raw.scores[people]
        if self._verifier and not is_region and len(people) < self._max_people:
            xyxy, scores = self._verifier.verified(frame, raw, xyxy, scores)
        xyxy, scores = xyxy[: self._max_people], scores[: self._max_people]
        colours = np.array([_colours(frame.image, box) for box in xyxy], dtype=np.float32)
        colours = colours.reshape(len(xyxy), 2 * np.prod(COLOUR_BINS))
        return Detections(frame.time_s, xyxy, scores, colours, objects, self._detector.thresholds)

    def detect_in(self, frame: Frame, region_xyxy: Floats) -> Detections:
        """Leaves out whoever is cut off by the region's edge."""
        region = boxes.clipped(np.rint(region_xyxy).astype(np.float32), frame.size)
        x0, y0, x1, y1 = region.astype(int).tolist()
        if x1 <= x0 or y1 <= y0:  # Asked for before a change of resolution.
            return self.detect(frame)
        found = self.detect(replace(frame, image=frame.image[y0:y1, x0:x1]), is_region=True)
        corner = np.tile(region[:2], 2)
        xyxy = found.people_xyxy + corner
        is_inner_edge = region != (0, 0, *frame.size)
        is_cut = (np.abs(xyxy - region) < EDGE_SHARE * (x1 - x0)) & is_inner_edge
        kept = ~is_cut.any(axis=1)
        return replace(
            found,
            people_xyxy=xyxy[kept],
            people_scores=found.people_scores[kept],
            people_colours=found.people_colours[kept],
            objects=tuple(replace(each, xyxy=each.xyxy + corner) for each in found.objects),
            region_xyxy=region,
        )


def merged(whole: Detections, parts: Sequence[Detections]) -> Detections:
    """Adds the people whom only a part of the image shows."""
    xyxy, scores, colours = (
        np.concatenate([getattr(each, name) for each in (whole, *parts)])
        for name in ("people_xyxy", "people_scores", "people_colours")
    )
    is_new = np.arange(len(scores)) >= len(whole.people_scores)
    kept = _distinct_people(xyxy, scores * (~is_new | (scores >= whole.thresholds.certain_person)))
    return replace(
        whole, people_xyxy=xyxy[kept], people_scores=scores[kept], people_colours=colours[kept]
    )


def _without_screen_content(raw: RawDetections, image: Image) -> RawDetections:
    """Drops a person who lies wholly inside a clearly detected screen."""
    is_screen = np.isin(raw.names, SCREENS)
    screens_xyxy = raw.xyxy[is_screen & (raw.scores >= MIN_SCREEN_SCORE)]
    if not len(screens_xyxy) or _is_padded(image):
        return raw
    shared, areas = boxes.intersections(raw.xyxy, screens_xyxy), boxes.areas(raw.xyxy)[:, None]
    is_shown = (shared > ON_SCREEN_SHARE * areas) & (areas < 0.8 * boxes.areas(screens_xyxy))
    kept = ~(is_shown.any(axis=1) & np.isin(raw.names, LOOK_ALIKES))
    return RawDetections(tuple(compress(raw.names, kept)), raw.scores[kept], raw.xyxy[kept])


def _is_padded(image: Image) -> bool:
    """Whether the image lies in a flat border, which the detector takes for a screen's frame."""
    return bool(np.ptp(np.vstack([image[0], image[-1], image[:, 0], image[:, -1]])) <= FLAT_LEVELS)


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


def _colours(image: Image, xyxy: Floats) -> Floats:
    """Histograms of the middle of the box's upper and lower half. A dot product compares two."""
    x0, y0, x1, y1 = xyxy.astype(int).tolist()
    patch = resized(image[y0 : y1 + 1, x0 : x1 + 1], 32, 48)[4:-4, 8:-8]
    patch = np.asarray(cv2.cvtColor(patch, cv2.COLOR_BGR2YCrCb))
    patch[..., 1:] = patch[..., 1:].clip(_COLOUR_RANGES[2], _COLOUR_RANGES[3] - 1)
    upper, lower = (
        cv2.calcHist([half], (0, 1, 2), None, COLOUR_BINS, _COLOUR_RANGES).ravel()
        for half in np.split(patch, 2)
    )
    # Part of each half counts in the other, since a box may hold only the upper body.
    counts = np.concatenate([upper + 0.3 * lower, lower + 0.3 * upper])
    return np.asarray(np.sqrt(counts / counts.sum()))
