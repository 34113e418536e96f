"""Each setting's one declaration. Options, ROS parameters and site-file keys are made from it."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class DeviceSettings(Settings):
    device: str = Field(default="CPU", description="OpenVINO device: CPU, GPU or NPU.")


class KeyframeSettings(DeviceSettings):
    every_frame: bool = Field(default=False, description="Detect on every frame, not on keyframes.")
    keyframe_interval_s: float = Field(
        default=0.48, gt=0, le=10, description="Time between detections while the picture moves."
    )


class DetectionSettings(KeyframeSettings):
    detector: str = Field(
        default="detr",
        description="`detr`, or the path of an Ultralytics YOLO: .pt, .onnx or OpenVINO folder.",
    )
    detector_pixels: int = Field(
        default=512 * 384,
        ge=256 * 192,
        le=1920 * 1088,
        description="Area that DETR scales pictures to. Raise it for people under 60 px in 480.",
    )
    max_people: int = Field(
        default=32, ge=1, le=100, description="Most people followed in one camera at a time."
    )


class PoseSettings(DeviceSettings):
    pose: Literal["openvino", "mediapipe"] = Field(
        default="openvino", description="The runtime that runs BlazePose."
    )


class ClassifierSettings(KeyframeSettings):
    classifier: Literal["logistic", "pain"] = Field(
        default="logistic", description="What names the interactions. `pain` needs a model."
    )
    model: Path | None = Field(
        default=None, description="Folder of a trained or taught model to use, not the default."
    )


class FeatureSettings(DetectionSettings, PoseSettings):
    """All that comes before the classifier. Fit a model with the settings that it will run with."""


class PerceptionSettings(FeatureSettings, ClassifierSettings):
    """Everything that one camera's stages can be told."""
