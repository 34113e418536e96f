"""The files in a PAIN model's folder, and the metadata that they store."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError, field_validator

from hoi_perception.geometry.landmarks import Landmark
from hoi_perception.settings import Settings
from hoi_perception.util.arrays import Bools
from hoi_perception.util.errors import UserError

POSE_PLACES = ("encoder", "human", "object", "interaction")
Benchmark = Literal["v-coco", "hico-det", "own"]
_BODY_25 = """
nose neck right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist mid_hip
right_hip right_knee right_ankle left_hip left_knee left_ankle right_eye left_eye right_ear left_ear
left_big_toe left_small_toe left_heel right_big_toe right_small_toe right_heel
"""
SKELETONS = {
    "blazepose": [landmark.name.lower() for landmark in Landmark],
    "body_25": _BODY_25.split(),
}
CHECKPOINT = "model.safetensors"
EXPORT = "model.xml"


class Architecture(Settings):
    queries: int = Field(default=100, ge=1, le=100, description="Candidate pairs in an image.")
    encoder_layers: int = Field(default=6, ge=1, le=6, description="Depth of the encoder.")
    decoder_layers: int = Field(default=6, ge=1, le=6, description="Depth of each decoder.")
    pose_in: str = Field(
        default="encoder,human",
        description=f"Where pose is fused: `none`, or any of {','.join(POSE_PLACES)}.",
    )
    pose_merge: Literal["append", "add"] = Field(
        default="append", description="Append joints as tokens, or add them into their cells."
    )
    carm: bool = Field(default=True, description="Join the branches by CARM and the gates.")
    verb_output: Literal["softmax", "sigmoid"] = Field(
        default="softmax", description="One query for each triplet, or for each pair."
    )
    short_side: int = Field(
        default=800, ge=64, le=1600, description="Pixels that an image's short side is scaled to."
    )

    @field_validator("pose_in")
    @classmethod
    def _known_places(cls, text: str) -> str:
        places = set(text.replace(",", " ").split())
        if places != {"none"} and not (places and places <= set(POSE_PLACES)):
            raise ValueError(f"give none, or any of {','.join(POSE_PLACES)}")
        return ",".join(place for place in POSE_PLACES if place in places) or "none"

    @property
    def pose_places(self) -> frozenset[str]:
        return frozenset(self.pose_in.split(",")) - {"none"}


class Card(BaseModel):
    version: Literal[1] = 1
    architecture: Architecture
    skeleton: Literal["blazepose", "body_25"]
    benchmark: Benchmark
    verbs: tuple[str, ...]
    objects: tuple[str, ...]
    """The network has two more outputs: "the object is absent", then "no pair"."""
    verb_objects: tuple[tuple[int, ...], ...]
    """For each verb, the object outputs that it was trained with."""
    threshold: float = 0.5
    """The score at which a person's best class is reported."""
    has_detr_trunk: bool = False
    """Whether the ResNet is still DETR's, so that the detector's INT8 ranges fit it."""

    @property
    def joints(self) -> int:
        return len(SKELETONS[self.skeleton])

    @property
    def absent(self) -> int:
        return len(self.objects)

    def possible(self) -> Bools:
        """(verbs, objects + absent)"""
        outputs = np.arange(self.absent + 1)
        return np.array([np.isin(outputs, objects) for objects in self.verb_objects])


def parse_card(text: str | None, source: object) -> Card:
    try:
        return Card.model_validate_json(text or "")
    except ValidationError:
        raise UserError(f"{source} is not a PAIN model of this release") from None


def model_file(path: Path | None, *, exported: bool) -> Path:
    """The export or the checkpoint that `path`, a run's folder or the file itself, stands for."""
    folder = path.parent if path and path.is_file() else path
    file = folder and folder / (EXPORT if exported else CHECKPOINT)
    if path and path.is_file() and path.suffix == (".xml" if exported else ".safetensors"):
        return path
    if file and file.is_file():
        return file
    if folder and (folder / CHECKPOINT).is_file():
        raise UserError(
            f"the model in {folder} is not exported yet: run `hoi pain export {folder}`"
        )
    place = folder if folder and not folder.exists() else "pain_model"
    problem = f"{path} holds no PAIN checkpoint" if path else "no PAIN model comes with hoi"
    raise UserError(
        f"{problem}. Make one with `hoi pain train LABELS --preset cpu --out {place}` and "
        f"`hoi pain export {place}`, and give {place} as the model"
    )
