"""Every camera's interactions -> people and events."""

import time
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from pydantic import Field
from std_msgs.msg import Header

from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.zones import Corners
from hoi_mapping.fusion.observations import transform_warning
from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.nodes.event_publisher import EventPublisher
from hoi_mapping.nodes.messages.conversions import map_header
from hoi_mapping.nodes.messages.rasters import follow_floor
from hoi_mapping.nodes.pose_publisher import PosePublisher
from hoi_mapping.nodes.topics import PEOPLE
from hoi_mapping.records import View
from hoi_mapping.settings.fusion import FusionSettings
from hoi_mapping.settings.space import FloorSettings
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import CameraPose, MissingTransformError, Transform
from hoi_perception.nodes.base.diagnostics import Problem, RateMonitor
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import RecordPublisher
from hoi_perception.nodes.inputs.tf_listener import subscribe_to_tf
from hoi_perception.nodes.namespaces import camera_namespace, outer_namespace
from hoi_perception.nodes.topics import INTERACTIONS, INTRINSICS
from hoi_perception.records import Interactions
from hoi_perception.settings import Settings

_IDLE_STEP_S = 0.25
_SAVE_S = 0.5


class Placement(Settings):
    pose: CameraPose | None = None
    """Without one, TF is asked."""
    frame: str | None = None
    """The TF frame to ask for, in place of the one that the images name."""
    near: str | None = None
    """The camera's image topic, whose namespace may have a TF of its own."""
    ignore: tuple[Corners, ...] = ()
    """The floor behind these polygons does not count as watched."""


class FusionNodeSettings(FusionSettings, FloorSettings):
    cameras: dict[str, Placement] = Field(
        default={"camera": Placement()},
        description="The cameras by name, each with its `pose` or TF `frame`, if it has one.",
    )
    map_topic: str | None = Field(
        default=None, description="Subscribed to when `map` is not given. By default, the robot's."
    )
    state_file: Path | None = Field(
        default=None,
        description="Lets a restarted node continue the ids, and end the episodes of a killed one.",
    )


class FusionNode(ManagedNode[FusionNodeSettings]):
    kind, settings_type = "fusion", FusionNodeSettings
    _floor: Raster | None

    def advertise(self) -> None:
        self._people = RecordPublisher(self, PEOPLE)
        self._poses_publisher = PosePublisher(self)
        self._events = EventPublisher(self)
        self._steps = RateMonitor()

    def configure(self) -> None:
        cameras = self.settings.cameras
        self._fusion, self._floor = Fusion(self.settings), None
        self._poses = {name: each.pose.transform() for name, each in cameras.items() if each.pose}
        self._intrinsics_by_camera: dict[str, Intrinsics | None] = {}
        self._tf_errors: dict[str, str] = {}
        self._tf_failures = self._people_count = 0
        map_topic = self.settings.map_topic or f"{outer_namespace(self.get_namespace())}/map"
        follow_floor(self, self.settings.map, map_topic, self._on_floor)

    def activate(self) -> None:
        settings = self.settings
        last_id = self._events.resume(
            settings.state_file, settings.map_frame, self.until_deactivation
        )
        self._fusion = Fusion(settings, settings.zones, self._floor, last_id=last_id)
        unplaced = {each.near for each in settings.cameras.values() if not each.pose}
        self._tf = {near: subscribe_to_tf(self, near=near) for near in unplaced}
        for name in self.settings.cameras:
            namespace = camera_namespace(name)
            self.subscribe(
                INTRINSICS.under(namespace), partial(self._on_intrinsics, name), optional=True
            )
            self.subscribe(INTERACTIONS.under(namespace), partial(self._observe, name))
        self.every(_IDLE_STEP_S, self._step_if_idle)
        self.every(_SAVE_S, lambda: self._events.keep_up(self._fusion))

    def deactivate(self) -> None:
        self._events.publish(self._fusion, self._fusion.finish())

    def problems(self) -> Iterator[Problem]:
        for camera, warning in (self._fusion.warnings() | self._tf_errors).items():
            yield Problem(f"{camera}: {warning}")
        if self._events.error:
            yield Problem(self._events.error)

    def metrics(self) -> Mapping[str, object]:
        return {
            "steps_hz": self._steps.rate_hz(),
            "people": self._people_count,
            "tf_failures": self._tf_failures,
        }

    @property
    def _steady_s(self) -> float | None:
        """None on simulated time, where a jump is a bag that begins again or is wound on."""
        return None if self.get_parameter("use_sim_time").value else time.monotonic()

    def _on_floor(self, floor: Raster) -> None:
        self._floor = floor
        self._fusion.use_floor(floor)

    def _on_intrinsics(self, camera: str, intrinsics: Intrinsics | None, _: Header) -> None:
        self._intrinsics_by_camera[camera] = intrinsics

    def _observe(self, camera: str, interactions: Interactions, header: Header) -> None:
        intrinsics, pose = self._intrinsics_by_camera.get(camera), self._poses.get(camera)
        if intrinsics and not pose:
            pose = self._pose_from_tf(camera, header.frame_id, interactions.time_s)
        view = View(camera, interactions, intrinsics, pose, self.settings.cameras[camera].ignore)
        self._fusion.observe(view, self.now_s, self._steady_s)
        if self._fusion.is_due:
            self._step()

    def _pose_from_tf(self, camera: str, frame_id: str, time_s: float) -> Transform | None:
        self._tf_errors.pop(camera, None)
        placement = self.settings.cameras[camera]
        try:
            return self._tf[placement.near].lookup(
                self.settings.map_frame, placement.frame or frame_id, time_s
            )
        except MissingTransformError as error:
            self._tf_errors[camera] = transform_warning(error)
            self._tf_failures += 1
            return None

    def _step_if_idle(self) -> None:
        """Notices camera timeouts, and lets subscribers tell no cameras from no fusion."""
        if self._steps.idle_s > _IDLE_STEP_S * 0.9:
            self._step()

    def _step(self) -> None:
        people, episodes = self._fusion.step(self._steady_s or self.now_s)
        self._steps.tick()
        self._people_count = len(people.people)
        self._events.publish(self._fusion, episodes)
        self._people.publish(people, map_header(people.time_s, self.settings.map_frame))
        self._poses_publisher.publish(people, self.settings.map_frame)
