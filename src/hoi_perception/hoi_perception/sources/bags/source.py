"""One camera in a bag: every image, with its calibration, depth and pose from TF."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from hoi_perception.geometry.calibration.camera_info import intrinsics_from_driver
from hoi_perception.geometry.intrinsics import IntrinsicsBySize
from hoi_perception.geometry.transforms import Transform, TransformBuffer
from hoi_perception.records import Frame
from hoi_perception.settings import SourceSettings
from hoi_perception.sources.bags.reader import Bag
from hoi_perception.sources.bags.storage import RawMessage
from hoi_perception.sources.bags.topics import camera_topics, tf_topics
from hoi_perception.sources.depth import DepthPairing
from hoi_perception.sources.ros_video import DecodedImage, TopicDecoder, header_of
from hoi_perception.sources.source import Source
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import Timeline, seconds

_LOOK_AHEAD_NS = 250_000_000
"""An image's depth and transforms may have been recorded this much after it."""
_LONGEST_WAIT_PACKETS = 1000
_STAMP_END = 12
"""Where the stamp ends in a serialised message that starts with a header."""


class BagSource(Source):
    reads = ("topic", "depth")
    has_exact_start = True

    def __init__(self, bag: Bag, settings: SourceSettings) -> None:
        super().__init__(bag.path.resolve().name)
        self._bag, self._frame_id = bag, settings.frame
        self.topics = camera_topics(bag, settings)
        self.part = self.topic = self.topics.image
        self.frame_count = bag.topics[self.topics.image].messages
        self.start_stamp_s = _first_stamp_s(bag, self.topics.image)
        self._tf_ranks = tf_topics(bag, self.topics.image)
        self._transforms = TransformBuffer()
        self._depth = DepthPairing(self._transforms)
        self._depth_problems: list[str] = []
        self._poses: dict[int, Transform | str] = {}
        self._intrinsics = IntrinsicsBySize()
        self._image_info = None if settings.calibration else self.topics.image_info
        self._last_infos: dict[str, bytes] = {}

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
            for count, (stamp_s, header, image) in enumerate(self._images()):
                if not seconds(header.stamp) and count:
                    self._warn_once("its images have no stamps; using the recorder's clock")
                frame = Frame(self.name, count + self.skipped, timeline.time_s(stamp_s), image)
                yield self._placed(frame, header.frame_id, stamp_s)

    def _report_depth(self) -> None:
        if problems := self._depth_problems:
            self._warn_once(f"{len(problems)} frames had no depth: {problems[-1]}")

    def _images(self) -> Iterator[DecodedImage]:
        decoder = TopicDecoder(self.topics.image)
        for raw in self._image_messages():
            try:
                message = self._bag.deserialise(raw)
                images = decoder.decode(message, _stamp_s(message, raw))
            except UserError as error:
                self._skip(f"a frame: {error}", kind=re.sub(r"\d+", "", str(error)))
                continue
            yield from images
        yield from decoder.flush()
        if decoder.lost:
            self.skipped += decoder.lost
            self._warn_once(f"skipped {decoder.lost} video packets that gave no frame")

    def _image_messages(self) -> Iterator[RawMessage]:
        """Yields each after the calibration, depth and transforms around it have been read."""
        static = {topic for topic in self._tf_ranks if topic.endswith("_static")}
        infos = set(filter(None, (self._image_info, self.topics.depth_info)))
        # These may be recorded once, and long after the first image.
        for raw in self._bag.messages(static):
            self._add_message(raw)
        for topic in infos:
            self._add_message(next(self._bag.messages([topic])))
        waiting: deque[RawMessage] = deque()
        others = {self.topics.depth or "", *infos, *self._tf_ranks} - static
        for raw in self._bag.messages({self.topics.image, *others}):
            while waiting and abs(raw.recorded_ns - waiting[0].recorded_ns) > _LOOK_AHEAD_NS:
                yield waiting.popleft()
            if raw.topic == self.topics.image:
                waiting.append(raw)
            else:
                self._add_message(raw)
        yield from waiting

    def _add_message(self, raw: RawMessage) -> None:
        if raw.topic in self._last_infos and raw.cdr[_STAMP_END:] == self._last_infos[raw.topic]:
            return  # Drivers repeat the calibration with every image.
        try:
            message = self._bag.deserialise(raw)
        except UserError as error:
            self._warn_once(str(error))
            return
        if raw.topic == self.topics.depth:
            self._depth.add(message, _stamp_s(message, raw))
        elif raw.topic in self._tf_ranks:
            is_static = raw.topic.endswith("_static")
            self._transforms.add_message(message, is_static, self._tf_ranks[raw.topic])
        else:
            self._last_infos[raw.topic] = raw.cdr[_STAMP_END:]
            if raw.topic == self._image_info:
                self._add_info(self._intrinsics, message, raw.topic, self.topics.image)
            if self.topics.depth and raw.topic == self.topics.depth_info:
                self._add_info(self._depth.depth_intrinsics, message, raw.topic, self.topics.depth)

    def _add_info(self, known: IntrinsicsBySize, info: Any, topic: str, image_topic: str) -> None:
        try:
            known.add(intrinsics_from_driver(info, image_topic))
        except UserError as error:
            known.add(None)
            self._warn_once(f"ignored {topic}: {error}")

    def _placed(self, frame: Frame, frame_id: str, stamp_s: float) -> Frame:
        if self._image_info:
            self.intrinsics = self._intrinsics.get(frame.size)
        optical_frame, depth_m = self._frame_id or frame_id, None
        if self.intrinsics and self._tf_ranks:
            try:
                pose = self._transforms.lookup(self.map_frame, optical_frame, stamp_s)
                self._poses[frame.index] = pose
            except UserError as error:
                self._poses[frame.index] = str(error)
        if self.topics.depth:
            depth_m = self._depth.depth_for(stamp_s, frame_id, frame.size, self.intrinsics)
            if self._depth.problem:
                self._depth_problems.append(self._depth.problem)
        up_camera = self._transforms.up_in(optical_frame, stamp_s)
        return replace(frame, depth_m=depth_m, up_camera=up_camera)


def _first_stamp_s(bag: Bag, topic: str) -> float | None:
    """Of the first frame that can be read. A video may start long before its first keyframe."""
    decoder = TopicDecoder(topic)
    for raw in islice(bag.messages([topic]), _LONGEST_WAIT_PACKETS):
        with suppress(UserError):
            message = bag.deserialise(raw)
            for image in decoder.decode(message, _stamp_s(message, raw)):
                return image.stamp_s
    return next((image.stamp_s for image in decoder.flush()), None)


def _stamp_s(message: Any, raw: RawMessage) -> float:
    return seconds(header_of(message).stamp) or raw.recorded_ns * 1e-9
