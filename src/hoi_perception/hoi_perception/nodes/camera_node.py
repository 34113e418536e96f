"""A camera, stream or recording -> image, camera_info and depth_image."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from std_msgs.msg import Header

from hoi_perception.geometry.calibration.camera_info import load_intrinsics
from hoi_perception.nodes.base.diagnostics import Problem, RateMonitor
from hoi_perception.nodes.base.player import Player, ScheduledMessage
from hoi_perception.nodes.base.pubsub import RecordPublisher
from hoi_perception.nodes.base.worker import run_in_thread
from hoi_perception.nodes.inputs.frame_input import frame_channel
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.settings import CameraNodeSettings
from hoi_perception.nodes.topics import CAMERA_INFO, DEPTH, IMAGE, INTERACTIONS
from hoi_perception.records import Frame
from hoi_perception.sources.open import open_source
from hoi_perception.sources.source import Source
from hoi_perception.stages.privacy import PrivacyMask

_PHOTO_FRAMES, _PHOTO_FPS = 20, 10
"""A photo is shown as a still scene, long enough for an episode."""


class CameraNode(Player[CameraNodeSettings]):
    kind, settings_type = "camera", CameraNodeSettings
    dynamic_parameters = frozenset({"calibration", "ignore", "rotate", "up"})

    def advertise(self) -> None:
        super().advertise()
        self._frames = frame_channel(self)
        self._frames.has_local_publisher = True
        self._image = RecordPublisher(self, IMAGE)
        self._depth = RecordPublisher(self, DEPTH)
        self._info = RecordPublisher(self, CAMERA_INFO)
        self._sent = RateMonitor()

    def configure(self) -> None:
        self._mask = PrivacyMask(self.settings)
        self._open()
        self.until_cleanup.callback(self._close)

    def on_parameter_change(self, settings: CameraNodeSettings) -> None:
        if settings.calibration:
            self._source.intrinsics = load_intrinsics(settings.calibration, self._source.topic)
        self._mask = PrivacyMask(settings)

    def activate(self) -> None:
        if self._source.is_live:
            run_in_thread(self, self._stream)
        else:
            super().activate()

    def deactivate(self) -> None:
        self._close()

    def problems(self) -> Iterator[Problem]:
        if not self._source.is_live:
            yield from super().problems()
        elif cause := self._source.problem:
            yield Problem(cause, is_error=True)

    def metrics(self) -> Mapping[str, object]:
        return {
            "source": self._source.name,
            "frames_hz": self._sent.rate_hz(),
            "frames_dropped": self._source.dropped,
            "frames_unreadable": self._source.skipped,
        }

    def result_topics(self) -> list[str]:
        return [INTERACTIONS.name]

    def schedule(self) -> Iterator[ScheduledMessage]:
        for number, frame in enumerate(self._unread()):
            offsets_s = [frame.time_s * self.settings.slow_motion]
            if frame.is_photo:
                offsets_s = [
                    (number * _PHOTO_FRAMES + i) / _PHOTO_FPS for i in range(_PHOTO_FRAMES)
                ]
            for offset_s in offsets_s:
                yield ScheduledMessage(offset_s, partial(self._send, frame), INTERACTIONS.name)

    def _stream(self, _: threading.Event) -> None:
        for frame in self._unread():
            self._send(frame, frame.time_s)

    def _open(self) -> None:
        self._source = open_source(self.settings.source, self.settings, self.settings.may_be_absent)
        self._is_fresh = True

    def _close(self) -> None:
        self._source.close()

    def _unread(self) -> Source:
        if not self._is_fresh:
            self._open()
        self._is_fresh = False
        return self._source

    def _send(self, frame: Frame, time_s: float) -> None:
        header = Header(stamp=stamp(time_s), frame_id=self.settings.frame or self.frame_id)
        frame = self._mask.apply(replace(frame, time_s=time_s, is_photo=False))
        self._frames.deliver(frame, header)
        # The image goes last, so that its CameraInfo and depth have arrived before it.
        if frame.intrinsics:
            self._info.publish(frame.intrinsics, header)
        if frame.depth_m is not None:
            self._depth.publish(frame.depth_m, header)
        self._image.publish(frame.image, header)
        self._sent.tick()
