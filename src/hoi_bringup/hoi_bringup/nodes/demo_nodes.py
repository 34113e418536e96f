"""The nodes that only the demo uses."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pydantic import Field
from std_msgs.msg import Header

from hoi_bringup.demo.recording import read_recording
from hoi_mapping.nodes.topics import PEOPLE
from hoi_mapping.records import People
from hoi_perception.geometry.calibration.camera_info import load_intrinsics
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.player import Player, ScheduledMessage
from hoi_perception.nodes.base.pubsub import RecordPublisher
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.settings import PlayerSettings
from hoi_perception.nodes.topics import INTERACTIONS, INTRINSICS
from hoi_perception.records import Interactions
from hoi_perception.settings import Settings


class ReplaySettings(PlayerSettings):
    recording: Path = Field(description="A pixel-free recording.")
    calibration: Path = Field(description="A ROS camera_calibration file.")


class ReplayNode(Player[ReplaySettings]):
    """Replaces a whole camera: publishes recorded results with current stamps."""

    kind, settings_type = "replay", ReplaySettings

    def advertise(self) -> None:
        super().advertise()
        self._interactions = RecordPublisher(self, INTERACTIONS)
        self._intrinsics = RecordPublisher(self, INTRINSICS)

    def configure(self) -> None:
        self._intrinsics.publish(
            load_intrinsics(self.settings.calibration), Header(frame_id=self.frame_id)
        )

    def schedule(self) -> Iterator[ScheduledMessage]:
        for result in read_recording(self.settings.recording):
            yield ScheduledMessage(result.time_s, partial(self._send, result))

    def _send(self, result: Interactions, time_s: float) -> None:
        self._interactions.publish(result, Header(stamp=stamp(time_s), frame_id=self.frame_id))


class NarratorNode(ManagedNode[Settings]):
    """Logs each new person, since not everybody is doing something."""

    kind, settings_type = "narrator", Settings

    def activate(self) -> None:
        self._introduced: set[int] = set()
        self.subscribe(PEOPLE, self._introduce)

    def _introduce(self, people: People, _: Header) -> None:
        for person in people.people:
            if person.id not in self._introduced and person.position_map is not None:
                self._introduced.add(person.id)
                x, y, _z = person.position_map
                self.get_logger().info(
                    f"person {person.id} is {person.posture or 'there'} at ({x:.1f}, {y:.1f}) m,"
                    f" seen by {', '.join(person.cameras)}"
                )
