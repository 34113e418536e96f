"""The site file's `robot` and `robots` entries."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from hoi_mapping.floor.zones import Zones
from hoi_perception.classes import POSTURES, Posture, normalise_text
from hoi_perception.settings import Settings
from hoi_perception.util.errors import unknown_name

Action = Literal["keep_away", "slow_down", "approach", "prefer_quiet"]

LYING = "lying"
"""A posture, which a taught model may also have as an activity of its own."""
PAUSE_S = 2.0
CALL_S = 120.0
"""How long a wave goes on calling the robot."""
AFTER_LEAVING_S = 30.0
NAMESPACE_PATTERN = r"^(/[A-Za-z]\w*)*$"

_ClassName = Annotated[str, AfterValidator(normalise_text), Field(min_length=1)]
_EVENTS = ("enters", "leaves", "becomes")
_ABOUT_A_PERSON = {"object", "pause_s", "lasts_s", *_EVENTS}
_KEYS_OF_ACTION = {
    "keep_away": {"radius_m", *_ABOUT_A_PERSON},
    "slow_down": {"radius_m", "speed_percent", *_ABOUT_A_PERSON},
    "approach": {"distance_m", "when_busy", *_ABOUT_A_PERSON},
    "prefer_quiet": {"cost", "history_days"},
}


class Rule(Settings):
    keeps_empty: ClassVar[tuple[str, ...]] = ("activity", "object", "posture", "zone", *_EVENTS)
    """Left empty, these would widen the rule, so the YAML reader hands them on to be refused."""

    do: Action = Field(description="What the robot is told.")
    activity: _ClassName | None = Field(default=None, description="A verb: `calling`.")
    object: _ClassName | None = Field(default=None, description="Only with this object: `laptop`.")
    posture: Posture | None = Field(default=None, description="Only in this posture.")
    zone: str | None = Field(default=None, description="Only in this zone.")
    enters: str | None = Field(default=None, description="From when someone enters this zone.")
    leaves: str | None = Field(default=None, description="From when someone leaves this zone.")
    becomes: Posture | None = Field(
        default=None, description="From when someone takes this posture."
    )
    for_s: float = Field(default=0, ge=0, description="How long it must have lasted.")
    pause_s: float | None = Field(
        default=None,
        ge=0,
        description=f"A shorter break does not end it. By default {PAUSE_S:g}, or {CALL_S:g} for"
        " `approach` on `waving`.",
    )
    lasts_s: float | None = Field(
        default=None,
        gt=0,
        description=f"The longest that it holds. By default no limit, or {AFTER_LEAVING_S:g} with"
        " `leaves`.",
    )
    radius_m: float = Field(default=1.5, gt=0, le=20, description="Radius around the person.")
    speed_percent: int = Field(default=30, ge=1, le=99, description="Of the robot's top speed.")
    distance_m: float = Field(default=1.2, ge=0.5, le=5, description="How near the robot comes.")
    when_busy: Literal["wait", "interrupt"] = Field(
        default="wait", description="What `approach` does while Nav2 has another task."
    )
    cost: int = Field(default=50, ge=1, le=80, description="Mask value at the busiest places.")
    history_days: float = Field(default=28, gt=0, description="How far back to learn from.")

    @property
    def is_call(self) -> bool:
        """The person asks for the robot with a gesture, which is over long before it arrives."""
        return self.do == "approach" and self.activity == "waving"

    @property
    def has_event(self) -> bool:
        return bool(self.enters or self.leaves or self.becomes)

    @property
    def is_about_everyone(self) -> bool:
        return not (self.activity or self.posture or self.has_event)

    @property
    def longest_pause_s(self) -> float:
        if self.pause_s is not None:
            return self.pause_s
        return CALL_S if self.is_call else PAUSE_S

    @property
    def longest_hold_s(self) -> float:
        return self.lasts_s or (AFTER_LEAVING_S if self.leaves else float("inf"))

    @property
    def condition(self) -> str:
        """In words, such as `working in Desks`."""
        parts = (
            self.enters and f"entered {self.enters}",
            self.leaves and f"left {self.leaves}",
            self.becomes and f"now {self.becomes}",
            self.activity,
            self.posture,
        )
        what = " and ".join(filter(None, parts)) or "present"
        return f"{what} in {self.zone}" if self.zone else what

    @model_validator(mode="before")
    @classmethod
    def _refuse_empty_conditions(cls, given: Any) -> Any:
        for key in cls.keeps_empty if isinstance(given, dict) else ():
            if key in given and not str(given[key] or "").strip():
                raise ValueError(f"`{key}` is empty; fill it in, or remove it to allow any")
        return given

    @model_serializer(mode="wrap")
    def _omit_empty_keys(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in serialise(self).items() if value is not None}

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.do == "approach" and self.is_about_everyone:
            raise ValueError(
                "an approach rule needs an `activity` or a `posture`, "
                "or one of `enters`, `leaves` and `becomes`"
            )
        if self.do == "prefer_quiet" and self.activity and self.posture:
            raise ValueError("a prefer_quiet rule takes an `activity` or a `posture`, not both")
        if self.activity in POSTURES and self.activity != LYING:
            raise ValueError(f"write `posture: {self.activity}`: it is not an activity")
        if self.object and not self.activity:
            raise ValueError("`object` needs an `activity`")
        if sum(getattr(self, key) is not None for key in _EVENTS) > 1:
            raise ValueError("a rule takes only one of `enters`, `leaves` and `becomes`")
        for key in sorted(set().union(*_KEYS_OF_ACTION.values()) - _KEYS_OF_ACTION[self.do]):
            if getattr(self, key) != Rule.model_fields[key].default:
                raise ValueError(f"`{key}` has no effect in a {self.do} rule")
        return self


class RobotBodySettings(Settings):
    base_frame: str = Field(default="base_link", min_length=1, description="The robot's TF frame.")
    nav2_namespace: str = Field(
        default="",
        pattern=NAMESPACE_PATTERN,
        description="Nav2's namespace, such as `/robot1`. By default, the launch's.",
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
        default=2, gt=0, description="After this long, the last results or robot pose are stale."
    )
    hold_s: float = Field(
        default=10, ge=0, description="How long masks are kept around people whose camera stops."
    )

    def check_zones(self, zones: Zones) -> None:
        for number, rule in enumerate(self.rules, 1):
            for zone in (rule.zone, rule.enters, rule.leaves):
                if zone is not None and zone not in zones:
                    raise ValueError(f"robot rule {number}: {unknown_name('zone', zone, zones)}")


def _absolute(name: str) -> str:
    return "/" + name.strip("/")


Namespace = Annotated[
    str, Field(pattern=r"^/?[A-Za-z]\w*(/[A-Za-z]\w*)*$"), AfterValidator(_absolute)
]


class FleetSettings(Settings):
    robot: RobotSettings = RobotSettings()
    robots: dict[Namespace, RobotSettings | None] = Field(
        default={},
        description="Several robots, by Nav2's namespace. Each entry overrides keys of `robot`.",
    )

    def robots_by_namespace(self) -> dict[str, RobotSettings]:
        """Those that have rules. A site's only robot has the empty name."""
        robots = {
            namespace: self.robot.model_copy(
                update={"nav2_namespace": namespace}
                | {key: getattr(own, key) for key in (own.model_fields_set if own else ())}
            )
            for namespace, own in self.robots.items()
        }
        return {name: each for name, each in (robots or {"": self.robot}).items() if each.rules}

    def check_zones(self, zones: Zones) -> None:
        for robot in filter(None, (self.robot, *self.robots.values())):
            robot.check_zones(zones)
