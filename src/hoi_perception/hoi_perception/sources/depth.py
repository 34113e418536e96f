"""Depth images: paired with colour images by their stamps, and registered to them."""

from collections import deque
from typing import Any

import cv2
import numpy as np

from hoi_perception.geometry.intrinsics import Intrinsics, IntrinsicsBySize
from hoi_perception.geometry.transforms import Transform, TransformBuffer
from hoi_perception.sources import ros_images
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import seconds

_WIDEST_RAY = 3.0  # The tangent of 72 degrees off the axis.
_CELL_PX = 1.3  # A little coarser than the depth image, so that surfaces land without gaps.
_ENOUGH_COLUMNS = 400  # Resolves a hand across a room. More points only cost time.
_RAY_STEP_PX = 4
MAX_GAP_S = 0.1
_KEPT_MESSAGES = 32
_ALIGN = "publish aligned depth (realsense2_camera: align_depth.enable:=true)"


class Registration:
    """Depth points fall on a pinhole grid at the colour camera, where the nearest one wins.

    Each colour pixel then looks its cell up, so both distortions are worked out only once.
    """

    def __init__(self, depth_intrinsics: Intrinsics, colour_intrinsics: Intrinsics) -> None:
        self._step_px = step = max(1, round(depth_intrinsics.size[0] / _ENOUGH_COLUMNS))
        self._depth_rays = _rays(depth_intrinsics)[::step, ::step].reshape(-1, 2).T.copy()
        focal_px = min(depth_intrinsics.matrix[0, 0] / step, colour_intrinsics.matrix[0, 0])
        self._cells_per_ray = float(focal_px) / _CELL_PX
        cells = _rays(colour_intrinsics) * self._cells_per_ray
        reach = _WIDEST_RAY * self._cells_per_ray
        self._corner = np.maximum(cells.min(axis=(0, 1)), -reach)
        self._grid = (np.minimum(cells.max(axis=(0, 1)), reach) - self._corner + 2).astype(int)
        self._cell_of_pixel = np.rint(cells - self._corner).astype(np.int16)

    def apply(self, depth_m: Floats, colour_from_depth: Transform) -> Floats:
        """NaN where the depth camera saw nothing."""
        rotation = colour_from_depth.rotation.astype(np.float32)
        points = rotation[:, :2] @ self._depth_rays
        points += rotation[:, 2:]
        points *= depth_m[:: self._step_px, :: self._step_px].reshape(-1)
        points += colour_from_depth.translation.astype(np.float32)[:, None]
        width, height = self._grid.tolist()
        z = points[2]
        with np.errstate(divide="ignore", invalid="ignore"):
            x, y = np.rint(points[:2] * (self._cells_per_ray / z) - self._corner[:, None])
        lands = (z > 0) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
        grid = np.full(height * width, np.inf, np.float32)
        np.minimum.at(grid, y[lands].astype(np.intp) * width + x[lands].astype(np.intp), z[lands])
        grid[np.isinf(grid)] = np.nan
        return np.asarray(
            cv2.remap(
                grid.reshape(height, width),
                self._cell_of_pixel,
                np.empty(0),
                cv2.INTER_NEAREST,
                borderValue=np.nan,
            ),
            np.float32,
        )


def _rays(intrinsics: Intrinsics) -> Floats:
    """(height, width, 2): each pixel's ray at z = 1, interpolated between every fourth."""
    width, height = intrinsics.size
    step = _RAY_STEP_PX
    columns, rows = (
        (np.arange(-1, side // step + 2) + 0.5) * step - 0.5 for side in intrinsics.size
    )
    coarse = intrinsics.rays(np.stack(np.meshgrid(columns, rows), axis=-1))[..., :2].astype(
        np.float32
    )
    fine = np.asarray(cv2.resize(coarse, None, fx=step, fy=step), np.float32)
    return fine[step : step + height, step : step + width]


class DepthPairing:
    """`add` may be called from another thread than `depth_for`. Only paired depth is decoded."""

    def __init__(self, transforms: TransformBuffer) -> None:
        self.depth_intrinsics = IntrinsicsBySize()
        """From the depth topic's CameraInfo."""
        self.problem: str | None = None
        """Why the last image got no depth."""
        self._transforms = transforms
        self._messages: deque[tuple[float, Any]] = deque(maxlen=_KEPT_MESSAGES)
        self._registration: tuple[object, Registration] | None = None

    def add(self, message: Any, stamp_s: float | None = None) -> None:
        """`stamp_s` replaces the header's stamp, for a driver that leaves it at zero."""
        self._messages.append((stamp_s or seconds(message.header.stamp), message))

    def depth_for(
        self, stamp_s: float, frame_id: str, size: tuple[int, int], intrinsics: Intrinsics | None
    ) -> Floats | None:
        """Metres for each pixel of the colour image with this header, size and intrinsics."""
        try:
            if intrinsics is None:
                raise UserError("depth needs the colour camera's calibration; give it one")
            depth_m = self._aligned(
                self._nearest(stamp_s), frame_id, intrinsics.for_size(size), stamp_s
            )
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
                f"no depth within {MAX_GAP_S} s of the image: the newest is stamped"
                f" {abs(gap_s):.1f} s {'later' if gap_s > 0 else 'earlier'};"
                " stamp both with the same clock"
            )
        return message

    def _aligned(
        self, message: Any, frame_id: str, intrinsics: Intrinsics, stamp_s: float
    ) -> Floats:
        depth_m, depth_frame = ros_images.decode_depth(message), message.header.frame_id
        size = depth_m.shape[1], depth_m.shape[0]
        is_same_frame = depth_frame.lstrip("/") == frame_id.lstrip("/")
        own_intrinsics = self.depth_intrinsics.get(size)
        try:
            if own_intrinsics is None and not is_same_frame:
                raise UserError("it has no CameraInfo")
            depth_intrinsics = (own_intrinsics or intrinsics).for_size(size)
            if not is_same_frame:
                colour_from_depth = self._transforms.lookup(frame_id, depth_frame, stamp_s)
                return self._registered(depth_intrinsics, intrinsics).apply(
                    depth_m, colour_from_depth
                )
        except UserError as error:
            raise UserError(
                f"{size[0]}x{size[1]} depth in frame {depth_frame!r} is not aligned with colour in"
                f" {frame_id!r} and cannot be registered ({error}); {_ALIGN}"
            ) from None
        if size == intrinsics.size and np.allclose(
            depth_intrinsics.matrix, intrinsics.matrix, atol=0.5
        ):
            return depth_m
        if own_intrinsics is None:
            return np.asarray(cv2.resize(depth_m, intrinsics.size, interpolation=cv2.INTER_NEAREST))
        return self._registered(depth_intrinsics, intrinsics).apply(depth_m, Transform.identity())

    def _registered(self, *both_intrinsics: Intrinsics) -> Registration:
        key = [
            (intrinsics.size, intrinsics.matrix.tobytes(), intrinsics.distortion.tobytes())
            for intrinsics in both_intrinsics
        ]
        if self._registration is None or self._registration[0] != key:
            self._registration = key, Registration(*both_intrinsics)
        return self._registration[1]
