"""The fusion node's parameters."""

from pydantic import Field

from hoi_mapping.fusion.settings import FusionSettings
from hoi_perception.geometry.transforms import CameraPose
from hoi_perception.settings import Settings


class Placement(Settings):
    pose: CameraPose | None = None
    """Without one, TF is asked."""
    frame: str | None = None
    """The TF frame to ask for, in place of the one that the images name."""


class FusionNodeSettings(FusionSettings):
    cameras: dict[str, Placement] = Field(
        default={"camera": Placement()},
        description="The cameras by name, each with its `pose` or TF `frame`, if it has one.",
    )
