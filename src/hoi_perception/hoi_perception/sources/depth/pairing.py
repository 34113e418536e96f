"""Finding each colour picture's depth among ROS messages, live or in a bag, without waiting."""

from collections import deque
from typing import Any

import cv2
import numpy as np

from hoi_perception.geometry.intrinsics import Lens
from hoi_perception.geometry.transform_buffer import TransformBuffer
from hoi_perception.geometry.transforms import Transform
from hoi_perception.sources import ros_images
from hoi_perception.sources.depth.registration import Registration
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import header_time_s

MAX_GAP_S = 0.1
_KEPT_MESSAGES = 32
_ALIGN = "publish aligned depth (realsense2_camera: align_depth.enable:=true)"


class DepthPairing:
    """`add` may be called from another thread than `depth_for`. Only paired depth is decoded."""

    def __init__(self, transforms: TransformBuffer) -> None:
        self.depth_lens: Lens | None = None
        """From the depth topic's CameraInfo."""
        self.problem: str | None = None
        """Why the last picture got no depth."""
        self._transforms = transforms
        self._messages: deque[tuple[float, Any]] = deque(maxlen=_KEPT_MESSAGES)
        self._registration: tuple[object, Registration] | None = None

    def add(self, message: Any, stamp_s: float | None = None) -> None:
        """`stamp_s` stands in for the header's, for a driver that leaves that at zero."""
        self._messages.append((stamp_s or header_time_s(message.header), message))

    def depth_for(
        self, stamp_s: float, frame_id: str, size: tuple[int, int], lens: Lens | None
    ) -> Floats | None:
        """Metres for each pixel of the colour picture that has this header, size and lens."""
        try:
            if lens is None:
                raise UserError("depth needs the colour camera's calibration; give it one")
            depth_m = self._aligned(self._nearest(stamp_s), frame_id, lens.fitted(size), stamp_s)
        except UserError as error:
            self.problem = str(error)
            return None
        self.problem = None
        return depth_m

    def _nearest(self, stamp_s: float) -> Any:
        messages = self._messages.copy()
        if not messages:
            raise UserError(f"no depth image has arrived; check the topic's name, and {_ALIGN}")
        nearest_s, message = min(messages, key=lambda each: abs(each[0] - stamp_s))
        if abs(nearest_s - stamp_s) > MAX_GAP_S:
            gap_s = messages[-1][0] - stamp_s
            raise UserError(
                f"no depth within {MAX_GAP_S} s of the picture: the newest is stamped"
                f" {abs(gap_s):.1f} s {'later' if gap_s > 0 else 'earlier'};"
                " stamp both by one clock"
            )
        return message

    def _aligned(self, message: Any, frame_id: str, lens: Lens, stamp_s: float) -> Floats:
        depth_m, depth_frame = ros_images.decode_depth(message), message.header.frame_id
        size = depth_m.shape[1], depth_m.shape[0]
        is_same_frame = depth_frame.lstrip("/") == frame_id.lstrip("/")
        try:
            if self.depth_lens is None and not is_same_frame:
                raise UserError("it has no CameraInfo")
            depth_lens = (self.depth_lens or lens).fitted(size)
            if not is_same_frame:
                colour_from_depth = self._transforms.lookup(frame_id, depth_frame, stamp_s)
                return self._registered(depth_lens, lens).apply(depth_m, colour_from_depth)
        except UserError as error:
            raise UserError(
                f"{size[0]}x{size[1]} depth in frame {depth_frame!r} is not aligned with colour in"
                f" {frame_id!r} and cannot be registered ({error}); {_ALIGN}"
            ) from None
        if size == lens.size and np.allclose(depth_lens.matrix, lens.matrix, atol=0.5):
            return depth_m
        if self.depth_lens is None:
            return np.asarray(cv2.resize(depth_m, lens.size, interpolation=cv2.INTER_NEAREST))
        return self._registered(depth_lens, lens).apply(depth_m, Transform.identity())

    def _registered(self, *lenses: Lens) -> Registration:
        key = [(lens.size, lens.matrix.tobytes(), lens.distortion.tobytes()) for lens in lenses]
        if self._registration is None or self._registration[0] != key:
            self._registration = key, Registration(*lenses)
        return self._registration[1]
