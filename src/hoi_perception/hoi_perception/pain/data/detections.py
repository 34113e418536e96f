"""What the product's detection and pose stages see in a picture, computed once and cached."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from hoi_perception.networks import assets
from hoi_perception.networks.pain.inputs import keypoints_of
from hoi_perception.pain.data.images import cache_file
from hoi_perception.records import Frame
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.photos import read_photo
from hoi_perception.stages.detection.frame_detector import FrameDetector
from hoi_perception.stages.tracking.stage import TrackingStage
from hoi_perception.util.arrays import Floats, Ints
from hoi_perception.util.coco import CATEGORY_IDS
from hoi_perception.util.files import replacing

MOST_PEOPLE = 8
"""The surest ones. The rest of a crowd is mostly too small for a pose."""


@dataclass(frozen=True, slots=True)
class Sighting:
    keypoints: Floats
    """(people with a pose, 33, 3): x and y in pixels, and 1 for a visible joint."""
    people_xyxy: Floats
    people_scores: Floats
    objects_xyxy: Floats
    object_scores: Floats
    object_categories: Ints


def sighting(picture: Path) -> Sighting:
    file = cache_file(picture, "sightings", assets.DETR.sha256 + assets.POSE_LANDMARKS.sha256)
    if not file.exists():
        with replacing(file) as draft:
            save_file(asdict(_look_at(picture)), draft)
    return Sighting(**load_file(file))


@cache
def _stages() -> tuple[FrameDetector, TrackingStage]:
    settings = PerceptionSettings(max_people=MOST_PEOPLE)
    return FrameDetector(settings), TrackingStage(settings)


def _look_at(picture: Path) -> Sighting:
    detector, pose = _stages()
    frame = Frame(picture.name, 0, 0.0, read_photo(picture), is_photo=True)
    found = detector.detect(frame)
    pose.observe(found)
    return Sighting(
        keypoints_of(pose.process(frame).people),
        found.people_xyxy,
        found.people_scores,
        np.array([seen.xyxy for seen in found.objects], np.float32).reshape(-1, 4),
        np.array([seen.score for seen in found.objects], np.float32),
        np.array([CATEGORY_IDS[seen.name] for seen in found.objects], np.int32),
    )
