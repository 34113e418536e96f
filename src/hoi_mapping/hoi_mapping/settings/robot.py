"""The site file's `robot` entry."""

from typing import Literal, Self

from pydantic import Field, model_validator

from hoi_mapping.floor.zones import Zones
from hoi_perception.classes import POSTURES, Posture
from hoi_perception.settings import Settings
from hoi_perception.util.errors import unknown_name

Action = Literal["keep_away", "slow_down", "approach", "prefer_quiet"]

_KEYS_OF_ACTION = {
    "keep_away": {"radius_m", "object", "pause_s"},
    "slow_down": {"radius_m", "speed_percent", "object", "pause_s"},
    "approach": {"distance_m", "object", "pause_s"},
    "prefer_quiet": {"cost", "history_days"},
}


class Rule(Settings):
    do: Action = Field(description="What the robot is told.")
    activity: str | None = Field(default=None, min_length=1, description="A verb: `calling`.")
    object: str | None = Field(default=None, description="Only with this object: `laptop`.")
    posture: Posture | None = Field(default=None, description="Only in this posture.")
    zone: str | None = Field(default=None, description="Only in this zone.")
    for_s: float = Field(default=0, ge=0, description="How long it must have lasted.")
    pause_s: float = Field(default=2, ge=0, description="A shorter break does not end it.")
    radius_m: float = Field(default=1.5, gt=0, le=20, description="Radius around the person.")
    speed_percent: int = Field(default=30, ge=1, le=99, description="Of the robot's top speed.")
    distance_m: float = Field(default=1.2, ge=0.5, le=5, description="How near the robot comes.")
    cost: int = Field(default=50, ge=1, le=80, description="Mask value at the busiest places.")
    history_days: float = Field(default=28, gt=0, description="How far back to learn from.")

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.do == "approach" and not (self.activity or self.posture):
            raise ValueError("an approach rule needs an `activity` or a `posture`")
        if self.do == "prefer_quiet" and self.activity and self.posture:
            raise ValueError("a prefer_quiet rule takes an `activity` or a `posture`, not both")
        if self.activity in POSTURES:
            raise ValueError(f"write `posture: {self.activity}`: it is not an activity")
        if self.object and not self.activity:
            raise ValueError("`object` needs an `activity`")
        for key in sorted(set().union(*_KEYS_OF_ACTION.values()) - _KEYS_OF_ACTION[self.do]):
            if getattr(self, key) != Rule.model_fields[key].default:
                raise ValueError(f"`{key}` has no effect in a {self.do} rule")
        return self


class RobotBodySettings(Settings):
    base_frame: str = Field(default="base_link", min_length=1, description="The robot's TF frame.")
    nav2_namespace: str = Field(
        default="", pattern=r"^(/[A-Za-z]\w*)*$", description="Nav2's namespace, such as `/robot1`."
    )
    radius_m: float = Field(default=0.22, gt=0, le=2, description="Nav2's `robot_radius`.")


class RobotSettings(RobotBodySettings):
    rules: tuple[Rule, ...] = Field(
        default=(), description="The rules. Without any, nothing is sent."
    )
    clearance_m: float = Field(
        default=0.15, ge=0, le=2, description="Free floor around the robot at a goal."
    )
    braking_m: float = Field(
        default=0.3, ge=0, le=5, description="Braking distance, added to slow zones."
    )
    stale_s: float = Field(
        default=2, gt=0, description="Time without results after which the goal is cancelled."
    )
    hold_s: float = Field(
        default=10, ge=0, description="How long masks are kept once perception is stale."
    )

    def check_zones(self, zones: Zones) -> None:
        for number, rule in enumerate(self.rules, 1):
            if rule.zone is not None and rule.zone not in zones:
                raise ValueError(f"robot rule {number}: {unknown_name('zone', rule.zone, zones)}")
