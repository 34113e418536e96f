"""A picture's keypoints: from our pose stage, or from OpenPose's BODY_25 files."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from hoi_perception.networks.pain.card import Card
from hoi_perception.pain.data.detections import sighting
from hoi_perception.pain.data.json_records import faults_at, read_json
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

LEAST_CONFIDENCE = 0.05
"""OpenPose's own bar for drawing a joint."""


class _Person(BaseModel):
    pose_keypoints_2d: list[FiniteFloat] = Field(min_length=75, max_length=75)


class _OpenPoseFile(BaseModel):
    people: list[_Person]


def read_openpose(path: Path) -> Floats:
    with faults_at(path):
        people = _OpenPoseFile.model_validate(read_json(path)).people
    keypoints = np.array([each.pose_keypoints_2d for each in people], np.float32).reshape(-1, 25, 3)
    keypoints[..., 2] = keypoints[..., 2] >= LEAST_CONFIDENCE
    return keypoints


def keypoints_for(picture: Path, card: Card, openpose: Path | None) -> Floats:
    """(people, joints, 3): x and y in pixels, and 1 for a visible joint."""
    if not card.architecture.pose_places:
        return np.zeros((0, card.joints, 3), np.float32)
    if (card.skeleton == "body_25") != (openpose is not None):
        advice = "leave --openpose out" if openpose else "add --openpose FOLDER"
        raise UserError(f"the model was trained on {card.skeleton} keypoints: {advice}")
    if openpose is None:
        return sighting(picture).keypoints
    return read_openpose(openpose / f"{picture.stem}_keypoints.json")
