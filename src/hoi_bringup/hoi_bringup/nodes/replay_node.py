"""Stands in the demo for a whole camera: sends recorded results as if they were happening now."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pydantic import Field
from std_msgs.msg import Header

from hoi_bringup.demo.recording import read_recording
from hoi_perception.geometry.calibration.camera_info import load_lens
from hoi_perception.nodes.base.player import Cue, Player
from hoi_perception.nodes.base.pubsub import Outlet
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.settings import PlayerSettings
from hoi_perception.nodes.topics import INTERACTIONS, LENS
from hoi_perception.records import Interactions


class ReplaySettings(PlayerSettings):
    recording: Path = Field(description="A pixel-free recording.")
    calibration: Path = Field(description="The lens to assume.")


class ReplayNode(Player[ReplaySettings]):
    kind, settings_type = "replay", ReplaySettings

    def advertise(self) -> None:
        super().advertise()
        self._interactions = Outlet(self, INTERACTIONS)
        self._lens = Outlet(self, LENS)

    def configure(self) -> None:
        self._lens.publish(load_lens(self.settings.calibration), Header(frame_id=self.frame_id))

    def cues(self) -> Iterator[Cue]:
        for result in read_recording(self.settings.recording):
            yield Cue(result.time_s, partial(self._send, result))

    def _send(self, result: Interactions, time_s: float) -> None:
        self._interactions.publish(result, Header(stamp=stamp(time_s), frame_id=self.frame_id))
