"""Every camera's interactions -> people and events."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from pydantic import Field
from std_msgs.msg import Header

from hoi_mapping.fusion.observations import note_on_transform
from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.nodes.messages.conversions import MAP_FRAME, episode_header, map_header
from hoi_mapping.nodes.topics import EVENTS, PEOPLE
from hoi_mapping.outputs.console import episode_line
from hoi_mapping.records import Episode, View
from hoi_mapping.settings import FusionSettings
from hoi_perception.geometry.intrinsics import Lens
from hoi_perception.geometry.transform_buffer import MissingTransformError
from hoi_perception.geometry.transforms import CameraPose, Transform
from hoi_perception.nodes.base.diagnostics import Problem, Pulse
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import Outlet
from hoi_perception.nodes.inputs.tf_listener import listen_to_tf
from hoi_perception.nodes.namespaces import camera_namespace
from hoi_perception.nodes.topics import INTERACTIONS, LENS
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
        self._people = Outlet(self, PEOPLE)
        self._events = Outlet(self, EVENTS)
        self._steps = Pulse()

    def configure(self) -> None:
        cameras = self.settings.cameras
        self._fusion = Fusion(self.settings)
        self._poses = {name: each.pose.transform() for name, each in cameras.items() if each.pose}
        self._lenses: dict[str, Lens | None] = {}
        self._tf_faults: dict[str, str] = {}
        self._tf_failures = self._head_count = 0

    def activate(self) -> None:
        if len(self._poses) < len(self.settings.cameras):
            self._tf = listen_to_tf(self)
        for name in self.settings.cameras:
            namespace = camera_namespace(name)
            self.listen(LENS.under(namespace), partial(self._note_lens, name), may_be_quiet=True)
            self.listen(INTERACTIONS.under(namespace), partial(self._observe, name))
        self.every(_IDLE_STEP_S, self._step_if_idle)

    def deactivate(self) -> None:
        self._announce(self._fusion.finish())

    def problems(self) -> Iterator[Problem]:
        for camera, note in (self._fusion.notes() | self._tf_faults).items():
            yield Problem(f"{camera}: {note}")

    def figures(self) -> Mapping[str, object]:
        return {
            "steps_hz": self._steps.rate_hz(),
            "people": self._head_count,
            "tf_failures": self._tf_failures,
        }

    def _note_lens(self, camera: str, lens: Lens | None, _: Header) -> None:
        self._lenses[camera] = lens

    def _observe(self, camera: str, interactions: Interactions, header: Header) -> None:
        lens, pose = self._lenses.get(camera), self._poses.get(camera)
        if lens and not pose:
            pose = self._pose_from_tf(camera, header.frame_id, interactions.time_s)
        self._fusion.observe(View(camera, interactions, lens, pose), self.now_s)
        if self._fusion.is_due:
            self._step()

    def _pose_from_tf(self, camera: str, frame_id: str, time_s: float) -> Transform | None:
        self._tf_faults.pop(camera, None)
        try:
            return self._tf.lookup(
                MAP_FRAME, self.settings.cameras[camera].frame or frame_id, time_s
            )
        except MissingTransformError as error:
            self._tf_faults[camera] = note_on_transform(error)
            self._tf_failures += 1
            return None

    def _step_if_idle(self) -> None:
        """So that dead cameras are noticed, and listeners can tell a blind room from no fusion."""
        if self._steps.quiet_s > _IDLE_STEP_S * 0.9:
            self._step()

    def _step(self) -> None:
        people, episodes = self._fusion.step(self.now_s)
        self._steps.beat()
        self._head_count = len(people.people)
        self._announce(episodes)
        self._people.publish(people, map_header(people.time_s))

    def _announce(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            self._events.publish(episode, episode_header(episode))
            self.get_logger().info(episode_line(episode).strip())
