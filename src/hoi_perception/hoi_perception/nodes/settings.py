"""The parameters that a camera's nodes have besides those of their stages."""

from pathlib import Path

from pydantic import Field

from hoi_perception.settings import (
    ClassifierSettings,
    DetectionSettings,
    PoseSettings,
    Settings,
    SourceSettings,
    ViewSettings,
)


class LosslessSettings(Settings):
    lossless: bool = Field(
        default=False,
        description="A recording waits for each frame's result, and pose for detection: the results"
        " are those of `hoi run`, on any machine.",
    )


class PaceSettings(LosslessSettings):
    rate: float = Field(default=1, gt=0, le=100, description="Speed at which a recording plays.")
    loop: bool = Field(default=False, description="Play a recording again and again.")


class PlayerSettings(PaceSettings):
    starts_after: tuple[str, ...] = Field(
        default=(), description="Nodes that must be active before a recording starts."
    )
    ends_with: tuple[str, ...] = Field(
        default=(), description="Player nodes. The process ends when all have finished."
    )


class CameraNodeSettings(PlayerSettings, SourceSettings, ViewSettings):
    source: str = Field(
        description="Video, photo, folder, bag, camera index, stream URL or `realsense[:SERIAL]`."
    )
    may_be_absent: bool = Field(
        default=False,
        description="Keep trying a live source that is not there at the start. A site of several"
        " cameras sets this, so that the others run.",
    )
    slow_motion: float = Field(
        default=1,
        ge=1,
        le=100,
        description="Slows a recording down by this factor, stamps included.",
    )


class BagNodeSettings(PlayerSettings):
    bag: Path = Field(description="A rosbag2 folder or file.")
    answers: dict[str, str] = Field(
        default={}, description="For `lossless`: the result topic of each image topic."
    )
    prefix: str = Field(
        default="", description="A namespace for the played topics, which keeps them from a robot."
    )


class DetectionNodeSettings(LosslessSettings, DetectionSettings):
    pass


class ClassifierNodeSettings(ClassifierSettings, ViewSettings):
    pass


class PoseNodeSettings(LosslessSettings, PoseSettings):
    calibration: Path | None = Field(
        default=None, description="A calibration file to use in place of the driver's CameraInfo."
    )
