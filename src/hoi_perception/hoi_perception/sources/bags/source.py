"""One camera in a bag: every image, with its calibration, depth and pose from TF."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from hoi_perception.geometry.calibration.camera_info import intrinsics_from_camera_info
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform, TransformBuffer
from hoi_perception.records import Frame
from hoi_perception.settings import SourceSettings
from hoi_perception.sources import ros_images
from hoi_perception.sources.bags.reader import Bag
from hoi_perception.sources.bags.storage import RawMessage
from hoi_perception.sources.bags.topics import camera_topics
from hoi_perception.sources.depth import DepthPairing
from hoi_perception.sources.source import Source
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import Timeline, seconds

_LOOK_AHEAD_NS = 250_000_000
"""An image's depth and transforms may have been recorded this much after it."""


class BagSource(Source):
    reads = ("topic", "depth")
    has_exact_start = True

    def __init__(self, bag: Bag, settings: SourceSettings) -> None:
        super().__init__(bag.path.resolve().name)
        self._bag, self._frame_id = bag, settings.frame
        self.topics = camera_topics(bag, settings)
        self.part = self.topic = self.topics.image
        self.frame_count = bag.topics[self.topics.image].messages
        first = bag.first(self.topics.image)
        self.start_stamp_s = _stamp_s(first, next(bag.messages([self.topics.image])))
        if not settings.calibration:
            self.intrinsics = self._intrinsics_on(self.topics.image_info, self.topics.image)
        self._transforms = TransformBuffer()
        self._depth = DepthPairing(self._transforms)
        self._depth.depth_intrinsics = self._intrinsics_on(
            self.topics.depth_info, self.topics.depth or ""
        )
        self._depth_problems: list[str] = []
        self._poses: dict[int, Transform | str] = {}

    def take_pose(self, frame: Frame) -> Transform | None:
        pose = self._poses.pop(frame.index, None)
        if isinstance(pose, str):
            self._warn_once(f"a frame has no position: {pose}", kind="pose")
            return None
        return pose

    def _frames(self) -> Iterator[Frame]:
        timeline = Timeline()
        with self._bag, ExitStack() as at_the_end:
            at_the_end.callback(self._report_depth)
            for index, raw in enumerate(self._images()):
                try:
                    message = self._bag.deserialise(raw)
                    stamp_s = _stamp_s(message, raw)
                    time_s = timeline.time_s(stamp_s)
                    frame = Frame(self.name, index, time_s, ros_images.decode_image(message))
                except UserError as error:
                    self._skip(f"a frame: {error}", kind=re.sub(r"\d+", "", str(error)))
                    continue
                if not seconds(message.header.stamp) and index:
                    self._warn_once("its images have no stamps; using the recorder's clock")
                yield self._placed(frame, message.header.frame_id, stamp_s)

    def _report_depth(self) -> None:
        if problems := self._depth_problems:
            self._warn_once(f"{len(problems)} frames had no depth: {problems[-1]}")

    def _images(self) -> Iterator[RawMessage]:
        """Yields each image after the depth and transforms around it have been read."""
        for raw in self._bag.messages(["/tf_static"]):
            self._add_message(raw)
        waiting: deque[RawMessage] = deque()
        for raw in self._bag.messages({self.topics.image, self.topics.depth or "", "/tf"}):
            while waiting and abs(raw.recorded_ns - waiting[0].recorded_ns) > _LOOK_AHEAD_NS:
                yield waiting.popleft()
            if raw.topic == self.topics.image:
                waiting.append(raw)
            else:
                self._add_message(raw)
        yield from waiting

    def _add_message(self, raw: RawMessage) -> None:
        try:
            message = self._bag.deserialise(raw)
        except UserError as error:
            self._warn_once(str(error))
            return
        if raw.topic == self.topics.depth:
            self._depth.add(message, _stamp_s(message, raw))
        else:
            self._transforms.add_message(message, static=raw.topic == "/tf_static")

    def _placed(self, frame: Frame, frame_id: str, stamp_s: float) -> Frame:
        if self.intrinsics and self._bag.topics.keys() & {"/tf", "/tf_static"}:
            try:
                pose = self._transforms.lookup(self.map_frame, self._frame_id or frame_id, stamp_s)
                self._poses[frame.index] = pose
            except UserError as error:
                self._poses[frame.index] = str(error)
        if self.topics.depth is None:
            return frame
        depth_m = self._depth.depth_for(stamp_s, frame_id, frame.size, self.intrinsics)
        if self._depth.problem:
            self._depth_problems.append(self._depth.problem)
        return replace(frame, depth_m=depth_m)

    def _intrinsics_on(self, topic: str | None, image_topic: str) -> Intrinsics | None:
        try:
            return (
                intrinsics_from_camera_info(self._bag.first(topic), image_topic) if topic else None
            )
        except UserError as error:
            self._warn_once(f"ignored {topic}: {error}")
            return None


def _stamp_s(message: Any, raw: RawMessage) -> float:
    return seconds(message.header.stamp) or raw.recorded_ns * 1e-9
