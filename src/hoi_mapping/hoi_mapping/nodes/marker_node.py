"""Draws people, zones and cameras for rviz, and gives TF the cameras that the site file places."""

from collections.abc import Iterator
from functools import partial

from pydantic import Field
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from hoi_mapping.floor.zones import Polygon
from hoi_mapping.nodes.messages.conversions import encode_transforms
from hoi_mapping.nodes.messages.markers import REDRAW_S, MarkerPublisher
from hoi_mapping.nodes.topics import PEOPLE
from hoi_mapping.outputs.markers import Shape, camera_shapes, people_shapes, zone_shapes
from hoi_mapping.settings.frame import MapFrameSettings
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import CameraPose, Transform
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.namespaces import camera_namespace, frame_in, outer_namespace
from hoi_perception.nodes.topics import INTRINSICS

ANCHOR_FRAME = "space"
"""Always at the map's origin. rviz draws nothing in a frame that TF does not know."""


class MarkerNodeSettings(MapFrameSettings):
    zones: dict[str, Polygon] = Field(default={}, description="Named polygons in the map frame.")
    cameras: dict[str, CameraPose | None] = Field(
        default={}, description="Each camera's pose in the map; null for one that TF places."
    )
    frames: dict[str, str] = Field(
        default={}, description="A camera's TF frame, if not the one that its images name."
    )


class MarkerNode(ManagedNode[MarkerNodeSettings]):
    kind, settings_type = "markers", MarkerNodeSettings

    def advertise(self) -> None:
        self._people = MarkerPublisher(self, "markers/people")
        self._site = MarkerPublisher(self, "markers/site")
        tf_static = f"{outer_namespace(self.get_namespace())}/tf_static"
        self._static_frames = self.create_publisher(TFMessage, tf_static, LATCHED)

    def activate(self) -> None:
        self._intrinsics_by_camera: dict[str, tuple[str, Intrinsics | None]] = {}
        map_frame = self.settings.map_frame
        poses = {frame_in(self.get_namespace(), ANCHOR_FRAME): Transform.identity()}
        for name, pose in self.settings.cameras.items():
            self.subscribe(
                INTRINSICS.under(camera_namespace(name)), partial(self._on_intrinsics, name), True
            )
            if pose:
                poses[self._placed_frame(name)] = pose.transform()
        self._static_frames.publish(encode_transforms(poses, self.now_s, map_frame))
        self.subscribe(
            PEOPLE, lambda people, _: self._people.draw(people_shapes(people), map_frame), True
        )
        self.every(REDRAW_S, lambda: self._site.draw(self._site_shapes(), map_frame))

    def deactivate(self) -> None:
        self._people.draw((), self.settings.map_frame)
        self._site.draw((), self.settings.map_frame)

    def _on_intrinsics(self, camera: str, intrinsics: Intrinsics | None, header: Header) -> None:
        self._intrinsics_by_camera[camera] = (
            self.settings.frames.get(camera, header.frame_id),
            intrinsics,
        )

    def _site_shapes(self) -> Iterator[Shape]:
        yield from zone_shapes(self.settings.zones)
        for name, pose in self.settings.cameras.items():
            frame, intrinsics = self._intrinsics_by_camera.get(name, ("", None))
            if pose or (frame and intrinsics):
                yield from camera_shapes(
                    name, self._placed_frame(name) if pose else frame, intrinsics
                )

    def _placed_frame(self, camera: str) -> str:
        """Not the image's own frame, to which the camera's driver may already give a parent."""
        return frame_in(self.get_namespace(), f"{camera_namespace(camera)}/optical_frame")
