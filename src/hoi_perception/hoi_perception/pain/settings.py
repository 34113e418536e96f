"""What a PAIN model is and how it is trained. The defaults are the paper's."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from hoi_perception.networks.pain.card import Architecture
from hoi_perception.settings import Settings

Preset = Literal["v-coco", "hico-det", "cpu"]


class Recipe(Settings):
    epochs: int = Field(default=150, ge=1, description="Passes over the images.")
    batch: int = Field(default=4, ge=1, description="Images in a step, for each process.")
    rate: float = Field(default=1e-4, gt=0, description="Learning rate of DETR's transformer.")
    new_rate: float = Field(default=1e-4, gt=0, description="Learning rate of the new layers.")
    backbone_rate: float = Field(default=1e-5, gt=0, description="Learning rate of the ResNet.")
    drop_at: float = Field(
        default=0.6, gt=0, le=1, description="Share of the epochs after which rates fall tenfold."
    )
    dropout: float = Field(default=0.1, ge=0, lt=1, description="In the transformer.")
    trunk: Literal["trained", "frozen"] = Field(
        default="trained", description="A frozen ResNet runs once an image, into a cache."
    )
    augment: bool = Field(
        default=True, description="Flip; with a trained trunk also crop, scale and recolour."
    )
    empty_share: float = Field(
        default=1, ge=0, le=1, description="Share of the images with no triplet in each epoch."
    )
    held_out: float = Field(
        default=0.05, ge=0, le=0.5, description="Share held out to choose epoch and threshold."
    )
    precision: Literal["auto", "mixed", "float32"] = Field(
        default="auto", description="`auto` is mixed on a GPU, and on a CPU that has BF16."
    )
    seed: int = Field(default=0, ge=0, lt=2**32, description="The random seed.")


class DataSettings(Settings):
    instances: Path | None = Field(
        default=None, description="COCO's instances file, for the official V-COCO files."
    )
    split: str | None = Field(
        default=None, description="Use only the records with this `split`, such as train,val."
    )


class KeypointSettings(Settings):
    openpose: Path | None = Field(
        default=None, description="Folder of OpenPose BODY_25 files, in place of our pose stage."
    )


PRESETS: dict[Preset, dict[str, Any]] = {
    "v-coco": {},
    "hico-det": {"queries": 64},
    "cpu": {
        "decoder_layers": 3,
        "pose_merge": "add",
        "verb_output": "sigmoid",
        "short_side": 384,
        "epochs": 12,
        "new_rate": 5e-4,
        "drop_at": 0.75,
        "dropout": 0.0,
        "trunk": "frozen",
        "held_out": 0.1,
    },
}


def with_preset(preset: Preset, architecture: Architecture, recipe: Recipe) -> tuple[Any, Any]:
    """Both settings, with the preset's value wherever the user gave none."""

    def filled(settings: Settings) -> Settings:
        unset = type(settings).model_fields.keys() - settings.model_fields_set
        return settings.model_copy(update={k: v for k, v in PRESETS[preset].items() if k in unset})

    return filled(architecture), filled(recipe)
