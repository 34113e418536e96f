"""The site file: a space's cameras, map, zones and robot rules. Paths count from the file."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from hoi_mapping.settings.fusion import FusionSettings
from hoi_mapping.settings.space import SpaceSettings
from hoi_perception.geometry.transforms import CameraPose
from hoi_perception.settings import DETECTORS, PerceptionSettings, SourceSettings, ViewSettings
from hoi_perception.util import addresses
from hoi_perception.util.user_yaml import read_yaml, resolve_path

MAX_CAMERAS = 64


def _with_located_models(settings: PerceptionSettings, info: ValidationInfo) -> PerceptionSettings:
    located: dict[str, object] = {}
    if settings.model:
        located["model"] = resolve_path(settings.model, info)
    if settings.detector not in DETECTORS:
        located["detector"] = str(resolve_path(settings.detector, info))
    return settings.model_copy(update=located)


Perception = Annotated[PerceptionSettings, AfterValidator(_with_located_models)]


def _overridden(settings: PerceptionSettings, by: PerceptionSettings) -> PerceptionSettings:
    """`settings`, but for the values that were given explicitly in `by`."""
    return settings.model_copy(update=by.model_dump(exclude_unset=True))


class Camera(SourceSettings, ViewSettings):
    source: str = Field(
        description="A video, photo folder, bag, camera index, URL, `realsense` or ROS topic."
    )
    pose: CameraPose | None = Field(default=None, description="Without it, TF places the camera.")
    perception: Perception = PerceptionSettings()

    @property
    def is_topic(self) -> bool:
        return addresses.is_topic(self.source)

    @field_validator("source", "depth")
    @classmethod
    def _locate(cls, text: str | None, info: ValidationInfo) -> str | None:
        if text == "" and info.field_name == "source":  # `min_length` refuses names not in UTF-8.
            raise ValueError("is empty")
        if text is None or text == "none" or info.context is None:
            return text
        path = resolve_path(text, info)
        # A folder may well be called `01` or `realsense`.
        is_named_like_a_device = len(text) > 1 and not addresses.is_url(text) and path.is_dir()
        return str(path) if addresses.is_path(text) or is_named_like_a_device else text

    @model_validator(mode="after")
    def _ignore_is_given_once(self) -> Self:
        if self.ignore and self.perception.ignore not in ((), self.ignore):
            raise ValueError("`ignore` is given twice; move the polygons out of `perception`")
        return self

    def view(self) -> dict[str, Any]:
        """The perception settings that stand directly under the camera, or follow from its pose."""
        view = self.model_dump(include=set(ViewSettings.model_fields), exclude_unset=True)
        if self.pose:
            view.setdefault("up", tuple(self.pose.transform().rotation[2].tolist()))
        return view


class Site(SpaceSettings):
    cameras: dict[str, Camera] = Field(min_length=1, max_length=MAX_CAMERAS)
    perception: Perception = Field(
        default=PerceptionSettings(), description="For every camera that does not say otherwise."
    )
    fusion: FusionSettings = FusionSettings()

    def with_perception(self, given: PerceptionSettings) -> Self:
        """Explicit command-line settings override each camera's own."""
        cameras = {
            name: camera.model_copy(update={"perception": _overridden(camera.perception, given)})
            for name, camera in self.cameras.items()
        }
        return self.model_copy(update={"cameras": cameras})

    @model_validator(mode="after")
    def _hand_perception_to_cameras(self) -> Self:
        for name, camera in self.cameras.items():
            perception = _overridden(self.perception, camera.perception)
            perception = perception.model_copy(update=camera.view())
            self.cameras[name] = camera.model_copy(update={"perception": perception})
        return self


def load_site(path: Path) -> Site:
    return read_yaml(path, Site)
