"""The site file's `fusion` entry."""

from pydantic import Field

from hoi_perception.settings import Settings


class FusionSettings(Settings):
    start_after_s: float | None = Field(
        default=None,
        gt=0,
        le=60,
        description="How long an interaction lasts to become an episode. By default, each class"
        " has its own time.",
    )
    end_after_s: float = Field(
        default=2.5, gt=0, le=600, description="The longest pause that an episode bridges."
    )
    camera_timeout_s: float = Field(
        default=3.0,
        gt=0,
        le=600,
        description="A camera is left out after this long without results.",
    )
    same_scene: bool = Field(
        default=False,
        description="Cameras without a pose watch the same person, so merge their main people.",
    )
