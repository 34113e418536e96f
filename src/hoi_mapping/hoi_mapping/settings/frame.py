"""The site file's `map_frame` entry."""

from pydantic import Field

from hoi_perception.settings import Settings


class MapFrameSettings(Settings):
    map_frame: str = Field(
        default="map",
        pattern=r"^[^/\s]\S*$",
        description="The TF frame of all positions. A robot with no map can give `odom`.",
    )
