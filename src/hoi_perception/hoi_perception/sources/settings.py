"""What a source may need to be told besides where it is."""

from pydantic import Field

from hoi_perception.files.user_yaml import RelativePath
from hoi_perception.settings import Settings


class SourceSettings(Settings):
    calibration: RelativePath | None = Field(
        default=None, description="A ROS camera_calibration file. It overrides a CameraInfo."
    )
    topic: str | None = Field(
        default=None, description="The image topic to read, when a bag has several."
    )
    depth: str | None = Field(
        default=None,
        description="Depth topic, or a folder of 16-bit PNGs in millimetres named as the photos."
        " `none` ignores the depth that a bag or a RealSense has.",
    )
    frame: str | None = Field(
        default=None, description="The camera's optical TF frame, if the images name another."
    )
    fps: float | None = Field(
        default=None,
        gt=0,
        le=1000,
        description="The frame rate of a bare H.264 stream, or of photos that are one recording.",
    )

    @property
    def ignores_depth(self) -> bool:
        return self.depth == "none"
