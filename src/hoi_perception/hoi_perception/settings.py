"""Each setting's one declaration. Options, ROS parameters and site-file keys are made from it."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from hoi_perception.util.errors import unknown_name
from hoi_perception.util.user_yaml import RelativePath

# Each name's factory, as `module:callable`. It takes the settings, and is imported only when used.
DETECTORS = {"detr": "hoi_perception.networks.detr.detector:DetrDetector"}
APPEARANCE_NETWORKS = {
    "siglip": "hoi_perception.networks.siglip.embedder:SiglipEmbedder",
    "none": "hoi_perception.stages.appearance:NoAppearance",
}
POSE_ESTIMATORS = {
    "openvino": "hoi_perception.networks.blazepose.estimator:BlazePose",
    "mediapipe": "hoi_perception.networks.blazepose.mediapipe_runtime:MediaPipePose",
}
CLASSIFIERS = {
    "logistic": "hoi_perception.stages.classification.logistic.classifier:LogisticClassifier",
    "pain": "hoi_perception.stages.classification.pain:PainClassifier",
}


def _one_of(kind: str, names: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(unknown_name(kind, name, names))
        return name

    return AfterValidator(check)


def _listed(names: Collection[str]) -> str:
    return " or ".join(f"`{name}`" for name in names)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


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


def _quarter_turn(degrees: int) -> int:
    if degrees % 90:
        raise ValueError("should be 0, 90, 180 or 270")
    return degrees % 360


Corner = tuple[float, float]


class ViewSettings(Settings):
    rotate: Annotated[int, AfterValidator(_quarter_turn)] | None = Field(
        default=None,
        description="Degrees clockwise that turn the image upright: 0, 90, 180 or 270."
        " By default, the camera's pose or else the image decides.",
    )
    up: tuple[float, float, float] | None = Field(
        default=None, description="The room's up direction in the optical frame. A `pose` sets it."
    )
    ignore: tuple[Annotated[tuple[Corner, ...], Field(min_length=3, max_length=1000)], ...] = Field(
        default=(),
        max_length=100,
        description="Polygons in which nothing is analysed, drawn or published: lists of [x, y]"
        " corners in pixels of the upright image, or all in fractions of its size.",
    )


class DeviceSettings(Settings):
    device: str = Field(default="CPU", description="OpenVINO device: CPU, GPU or NPU.")


class KeyframeSettings(DeviceSettings):
    every_frame: bool = Field(
        default=False, description="Run every network on every frame, and skip nothing."
    )
    keyframe_interval_s: float = Field(
        default=0.48,
        gt=0,
        le=10,
        description="Usual time between two looks at a moving person, or two detections.",
    )


class AppearanceSettings(KeyframeSettings):
    appearance: Annotated[str, _one_of("appearance network", APPEARANCE_NETWORKS)] = Field(
        default="siglip",
        description=f"The appearance network: {_listed(APPEARANCE_NETWORKS)} (geometry only).",
    )


class DetectionSettings(AppearanceSettings, ViewSettings):
    detector: str = Field(
        default="detr",
        description=f"{_listed(DETECTORS)}, or the path of an Ultralytics YOLO:"
        " .pt, .onnx or OpenVINO folder.",
    )
    detector_pixels: int = Field(
        default=512 * 384,
        ge=256 * 192,
        le=1920 * 1088,
        description="Area that DETR scales a whole image to.",
    )
    max_people: int = Field(
        default=32, ge=1, le=100, description="Most people tracked in one camera at a time."
    )


class PoseSettings(AppearanceSettings, ViewSettings):
    pose: Annotated[str, _one_of("pose estimator", POSE_ESTIMATORS)] = Field(
        default="openvino", description=f"The runtime for BlazePose: {_listed(POSE_ESTIMATORS)}."
    )


class ClassifierSettings(KeyframeSettings):
    classifier: Annotated[str, _one_of("classifier", CLASSIFIERS)] = Field(
        default="logistic", description=f"{_listed(CLASSIFIERS)}. PAIN needs a `model`."
    )
    model: Path | None = Field(
        default=None, description="Folder of a trained or taught model to use, not the default."
    )
    classes: tuple[str, ...] = Field(
        default=(), description="Report only these classes, such as `calling` or `holding cup`."
    )
    thresholds: dict[str, Annotated[float, Field(gt=0, lt=1)]] = Field(
        default={},
        description="The score at which a class is reported, by its name. Lower finds more, and"
        " higher is wrong less often.",
    )


class FeatureSettings(DetectionSettings, PoseSettings):
    """For the stages before the classifier. Fit a model with the settings it will run with."""


class PerceptionSettings(FeatureSettings, ClassifierSettings):
    """All the settings of one camera's stages."""
