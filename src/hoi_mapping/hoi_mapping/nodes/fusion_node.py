"""Every camera's interactions -> people and events."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from pydantic import Field
from std_msgs.msg import Header

from hoi_mapping.fusion.observations import transform_warning
from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.nodes.messages.conversions import MAP_FRAME, episode_header, map_header
from hoi_mapping.nodes.topics import EVENTS, PEOPLE
from hoi_mapping.outputs.console import episode_line
from hoi_mapping.records import Episode, View
from hoi_mapping.settings.fusion import FusionSettings
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import CameraPose, MissingTransformError, Transform
from hoi_perception.nodes.base.diagnostics import Problem, RateMonitor
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import RecordPublisher
from hoi_perception.nodes.inputs.tf_listener import subscribe_to_tf
from hoi_perception.nodes.namespaces import camera_namespace
from hoi_perception.nodes.topics import INTERACTIONS, INTRINSICS
from hoi_perception.records import Interactions
from hoi_perception.settings import Settings

_IDLE_STEP_S = 0.25


class Placement(Settings):
    pose: CameraPose | None = None
    """Without one, TF is asked."""
    frame: str | None = None
    """The TF frame to ask for, in place of the one that the images name."""


class FusionNodeSettings(FusionSettings):
    cameras: dict[str, Placement] = Field(
        default={"camera": Placement()},
        description="The cameras by name, each with its `pose` or TF `frame`, if it has one.",
    )


class FusionNode(ManagedNode[FusionNodeSettings]):
    kind, settings_type = "fusion", FusionNodeSettings

    def advertise(self) -> None:
        self._people = RecordPublisher(self, PEOPLE)
        self._events = RecordPublisher(self, EVENTS)
        self._steps = RateMonitor()

    def configure(self) -> None:
        cameras = self.settings.cameras
        self._fusion = Fusion(self.settings)
        self._poses = {name: each.pose.transform() for name, each in cameras.items() if each.pose}
        self._intrinsics_by_camera: dict[str, Intrinsics | None] = {}
        self._tf_errors: dict[str, str] = {}
        self._tf_failures = self._people_count = 0

    def activate(self) -> None:
        if len(self._poses) < len(self.settings.cameras):
            self._tf = subscribe_to_tf(self)
        for name in self.settings.cameras:
            namespace = camera_namespace(name)
            self.subscribe(
                INTRINSICS.under(namespace), partial(self._on_intrinsics, name), optional=True
            )
            self.subscribe(INTERACTIONS.under(namespace), partial(self._observe, name))
        self.every(_IDLE_STEP_S, self._step_if_idle)

    def deactivate(self) -> None:
        self._publish_events(self._fusion.finish())

    def problems(self) -> Iterator[Problem]:
        for camera, warning in (self._fusion.warnings() | self._tf_errors).items():
            yield Problem(f"{camera}: {warning}")

    def metrics(self) -> Mapping[str, object]:
        return {
            "steps_hz": self._steps.rate_hz(),
            "people": self._people_count,
            "tf_failures": self._tf_failures,
        }

    def _on_intrinsics(self, camera: str, intrinsics: Intrinsics | None, _: Header) -> None:
        self._intrinsics_by_camera[camera] = intrinsics

    def _observe(self, camera: str, interactions: Interactions, header: Header) -> None:
        intrinsics, pose = self._intrinsics_by_camera.get(camera), self._poses.get(camera)
        if intrinsics and not pose:
            pose = self._pose_from_tf(camera, header.frame_id, interactions.time_s)
        self._fusion.observe(View(camera, interactions, intrinsics, pose), self.now_s)
        if self._fusion.is_due:
            self._step()

    def _pose_from_tf(self, camera: str, frame_id: str, time_s: float) -> Transform | None:
        self._tf_errors.pop(camera, None)
        try:
            return self._tf.lookup(
                MAP_FRAME, self.settings.cameras[camera].frame or frame_id, time_s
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
        people, episodes = self._fusion.step(self.now_s)
        self._steps.tick()
        self._people_count = len(people.people)
        self._publish_events(episodes)
        self._people.publish(people, map_header(people.time_s))

    def _publish_events(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            self._events.publish(episode, episode_header(episode))
            self.get_logger().info(episode_line(episode).strip())
