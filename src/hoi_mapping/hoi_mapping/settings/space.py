"""The site file's `map`, `zones` and `store` entries."""

from typing import Self

from pydantic import Field, model_validator

from hoi_mapping.floor.zones import Polygon, ZoneName
from hoi_mapping.settings.frame import MapFrameSettings
from hoi_mapping.settings.robot import FleetSettings
from hoi_perception.settings import Settings
from hoi_perception.util.user_yaml import RelativePath


class RetentionSettings(Settings):
    retention_days: float | None = Field(
        default=None,
        gt=0,
        description="Delete what is older, in the store and the output folder. By default, none.",
    )


class FileRetentionSettings(RetentionSettings):
    frames_mb: float = Field(
        default=500,
        gt=0,
        description="The most that live runs' frames.jsonl and space.jsonl take up together,"
        " with those in earlier/. The oldest lines are deleted.",
    )


class StoreSettings(FileRetentionSettings):
    path: RelativePath | None = Field(
        default=None, description="The store's file. By default, space.db in the output folder."
    )


class FloorSettings(MapFrameSettings):
    map: RelativePath | None = Field(default=None, description="A Nav2 map's YAML file.")
    zones: dict[ZoneName, Polygon] = Field(
        default={}, description="Named polygons: lists of [x, y] corners in the map frame."
    )


class SpaceSettings(FloorSettings, FleetSettings):
    """All of a site that is not a camera."""

    store: StoreSettings = StoreSettings()

    @model_validator(mode="after")
    def _check_zones_of_rules(self) -> Self:
        self.check_zones(self.zones)
        return self
