"""An image's detections and keypoints: from our own stages, cached, or from OpenPose's files."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat
from safetensors.numpy import load_file, save_file

from hoi_perception.classes import CATEGORY_IDS
from hoi_perception.networks import assets
from hoi_perception.networks.pain.card import Card
from hoi_perception.networks.pain.runner import keypoints_of
from hoi_perception.pain.data.images import cache_file
from hoi_perception.pain.data.json_records import errors_at, read_json
from hoi_perception.records import Frame
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.photos import read_photo
from hoi_perception.stages.detection.detector import FrameDetector
from hoi_perception.stages.tracking.stage import TrackingStage
from hoi_perception.util.arrays import Floats, Ints
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import atomic_write

MAX_PEOPLE = 8
"""The highest-scoring ones. The rest of a crowd is mostly too small for a pose."""
MIN_CONFIDENCE = 0.05
"""OpenPose's own threshold for drawing a joint."""


@dataclass(frozen=True, slots=True)
class ImageDetections:
    keypoints: Floats
    """(people with a pose, 33, 3): x and y in pixels, and 1 for a visible joint."""
    people_xyxy: Floats
    people_scores: Floats
    objects_xyxy: Floats
    object_scores: Floats
    object_categories: Ints


def detections_in(image: Path) -> ImageDetections:
    file = cache_file(image, "sightings", assets.DETR.sha256 + assets.POSE_LANDMARKS.sha256)
    if not file.exists():
        with atomic_write(file) as temporary:
            save_file(asdict(_detect(image)), temporary)
    return ImageDetections(**load_file(file))


@cache
def _stages() -> tuple[FrameDetector, TrackingStage]:
    settings = PerceptionSettings(max_people=MAX_PEOPLE)
    return FrameDetector(settings), TrackingStage(settings)


def _detect(image: Path) -> ImageDetections:
    detector, pose = _stages()
    frame = Frame(image.name, 0, 0.0, read_photo(image), is_photo=True)
    found = detector.detect(frame)
    pose.observe(found)
    return ImageDetections(
        keypoints_of(pose.process(frame).people),
        found.people_xyxy,
        found.people_scores,
        np.array([detection.xyxy for detection in found.objects], np.float32).reshape(-1, 4),
        np.array([detection.score for detection in found.objects], np.float32),
        np.array([CATEGORY_IDS[detection.name] for detection in found.objects], np.int32),
    )


class _Person(BaseModel):
    pose_keypoints_2d: list[FiniteFloat] = Field(min_length=75, max_length=75)


class _OpenPoseFile(BaseModel):
    people: list[_Person]


def read_openpose(path: Path) -> Floats:
    with errors_at(path):
        people = _OpenPoseFile.model_validate(read_json(path)).people
    keypoints = np.array([each.pose_keypoints_2d for each in people], np.float32).reshape(-1, 25, 3)
    keypoints[..., 2] = keypoints[..., 2] >= MIN_CONFIDENCE
    return keypoints


def keypoints_for(image: Path, card: Card, openpose: Path | None) -> Floats:
    """(people, joints, 3): x and y in pixels, and 1 for a visible joint."""
    if not card.architecture.pose_places:
        return np.zeros((0, card.joints, 3), np.float32)
    if (card.skeleton == "body_25") != (openpose is not None):
        advice = "leave --openpose out" if openpose else "add --openpose FOLDER"
        raise UserError(f"the model was trained on {card.skeleton} keypoints: {advice}")
    if openpose is None:
        return detections_in(image).keypoints
    return read_openpose(openpose / f"{image.stem}_keypoints.json")
