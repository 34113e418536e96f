"""Grids drawn on a camera's image: of the floor to check a pose, of pixels to read points off."""

from collections.abc import Iterator

import cv2
import numpy as np

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats, Image

_REACH_M = 10
_LABEL_REACH_M = 6
_METRES = np.arange(-_REACH_M, _REACH_M + 1)
_YELLOW, _MAGENTA = (0, 230, 255), (255, 0, 255)
_AXIS_COLOURS = {"x": (0, 0, 255), "y": (0, 220, 0)}


def with_floor_grid(
    image: Image, intrinsics: Intrinsics, pose: Transform, points_px: Floats
) -> Image:
    """A line every metre, the map's x axis in red and its y axis in green, and the given points."""
    canvas, weight = image.copy(), _line_weight(image)
    for line_xy, axis in floor_lines(pose):
        pixels = visible_px(line_xy, intrinsics, pose)
        pieces = np.stack([pixels[:-1], pixels[1:]], axis=1)
        pieces = pieces[np.isfinite(pieces).all(axis=(1, 2))].round().astype(np.int32)
        colour, width = (_AXIS_COLOURS[axis], 2 * weight) if axis else (_YELLOW, weight)
        cv2.polylines(canvas, list(pieces), False, colour, width, cv2.LINE_AA)
    for text, pixel in floor_labels(intrinsics, pose):
        _label(canvas, text, int(pixel[0]), int(pixel[1]))
    for u, v in points_px:
        cv2.circle(canvas, (round(u), round(v)), 5 * weight, _MAGENTA, weight, cv2.LINE_AA)
    return canvas


def floor_lines(pose: Transform) -> Iterator[tuple[Floats, str]]:
    """Points along each line of the grid around a camera, and `x` or `y` if it is that axis."""
    along = np.linspace(-_REACH_M, _REACH_M, 40 * _REACH_M + 1)
    for axis, name in enumerate("xy"):
        for offset in _METRES:
            line_xy = np.roll(np.column_stack([along, np.full_like(along, offset)]), axis, 1)
            line_xy += np.rint(pose.translation[:2])
            yield line_xy, name if line_xy[0, 1 - axis] == 0 else ""


def floor_labels(intrinsics: Intrinsics, pose: Transform) -> Iterator[tuple[str, Floats]]:
    """The coordinates and the pixel of each near crossing that is in view."""
    offsets = np.stack(np.meshgrid(_METRES, _METRES), axis=-1).reshape(-1, 2)
    crossings = np.rint(pose.translation[:2]) + offsets[np.hypot(*offsets.T) <= _LABEL_REACH_M]
    for (x, y), pixel in zip(crossings, visible_px(crossings, intrinsics, pose), strict=True):
        if np.isfinite(pixel).all():
            yield f"{int(x)},{int(y)}", pixel


def with_pixel_grid(image: Image) -> Image:
    canvas, weight = image.copy(), _line_weight(image)
    step = 100 * max(1, round(max(image.shape) / 1500))
    for v in range(0, image.shape[0], step):
        for u in range(0, image.shape[1], step):
            cv2.drawMarker(canvas, (u, v), _YELLOW, cv2.MARKER_CROSS, 10 * weight, weight)
            if u == 0 or v == 0:
                _label(canvas, str(u + v), u, v)
    return canvas


def visible_px(floor_xy: Floats, intrinsics: Intrinsics, pose: Transform) -> Floats:
    """NaN for points out of view, which a distortion polynomial would fold back into it."""
    points = pose.inverse().apply(np.pad(floor_xy, ((0, 0), (0, 1))))
    ahead = np.flatnonzero(points[:, 2] > 0.05)
    projected = intrinsics.project(points[ahead])
    inside = ((projected >= 0) & (projected <= intrinsics.size)).all(axis=1)
    ahead, projected = ahead[inside], projected[inside]
    returns = (
        np.abs(intrinsics.rays(projected) - points[ahead] / points[ahead, 2:]).max(axis=1) < 0.02
    )
    pixels = np.full_like(floor_xy, np.nan)
    pixels[ahead[returns]] = projected[returns]
    return pixels


def _line_weight(image: Image) -> int:
    return max(1, round(max(image.shape) / 900))


def _label(canvas: Image, text: str, u: int, v: int) -> None:
    weight = _line_weight(canvas)
    font = cv2.FONT_HERSHEY_SIMPLEX, 0.4 * weight
    (width, height), drop = cv2.getTextSize(text, *font, weight)
    left, bottom = u + 3 * weight, v + 3 * weight + height
    cv2.rectangle(canvas, (left, bottom - height), (left + width, bottom + drop), (0, 0, 0), -1)
    cv2.putText(canvas, text, (left, bottom), *font, (255, 255, 255), weight, cv2.LINE_AA)
