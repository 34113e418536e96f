"""The site file's `fusion` entry."""

from pydantic import Field

from hoi_perception.settings import Settings


class FusionSettings(Settings):
    start_after_s: float = Field(
        default=0.6, gt=0, le=60, description="How long an interaction lasts to become an episode."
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
        default=True,
        description="Cameras without a pose watch the same person. Turn off for separate rooms.",
    )
